#include "common/os/draft.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/os/files.h"

namespace clbench::os {

Draft::Draft(fs::path path, unsigned mode)
    : path_(std::move(path)),
      draft_(path_.string() + "." + std::to_string(::syscall(SYS_gettid)) + ".tmp") {
  ::unlink(draft_.c_str());
  file_ = Descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  require(static_cast<bool>(file_));
}

Draft::~Draft() { ::unlink(draft_.c_str()); }

void Draft::append(std::string_view bytes) const { require(write_all(file_.get(), bytes)); }

void Draft::commit() const {
  require(::fsync(file_.get()) == 0 && ::rename(draft_.c_str(), path_.c_str()) == 0);
  // The rename is durable only once its folder is.
  if (const Descriptor folder = open_to_read(fs::absolute(path_).parent_path()))
    ::fsync(folder.get());
}

void Draft::require(bool succeeded) const {
  if (succeeded) return;
  const std::error_code error = last_error();
  throw std::system_error(error, "cannot write " + path_.string());
}

}  // namespace clbench::os
