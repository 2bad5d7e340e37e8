#include "proto/support/files.h"

#include <fcntl.h>
#include <pwd.h>

#include <array>
#include <cstdlib>
#include <system_error>

#include "proto/support/descriptor.h"
#include "proto/support/errors.h"
#include "proto/support/units.h"

namespace clbench {
namespace {

namespace fs = std::filesystem;

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const char* folder = std::getenv(variable); folder != nullptr && folder[0] == '/') {
    return fs::path(folder) / "clbench";
  }
  const char* home = std::getenv("HOME");
  if (home == nullptr || home[0] == '\0') {
    const passwd* user = ::getpwuid(::geteuid());
    home = user != nullptr ? user->pw_dir : "/";
  }
  return fs::path(home) / under_home / "clbench";
}

}  // namespace

std::string read_file(const fs::path& path, std::uint64_t limit) {
  const auto fail = [&](const std::string& cause) {
    throw UsageError("cannot read " + path.string() + ": " + cause);
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail(std::generic_category().message(errno));
  std::string content;
  std::array<char, 65536> block;
  for (;;) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) fail(std::generic_category().message(errno));
    if (count > 0) content.append(block.data(), count);
    if (content.size() > limit) fail("it is larger than the limit of " + format_size(limit));
  }
}

void replace_file(const fs::path& path, std::string_view content, unsigned mode) {
  const fs::path draft = path.string() + "." + std::to_string(::gettid()) + ".tmp";
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file || !write_all(file.get(), content) || ::fsync(file.get()) != 0 ||
      ::rename(draft.c_str(), path.c_str()) != 0) {
    const int error = errno;
    ::unlink(draft.c_str());
    throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
  }
  // The rename is durable only once its folder is.
  const Descriptor folder(::open(fs::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) ::fsync(folder.get());
}

std::vector<fs::path> config_folders() {
  return {xdg_folder("XDG_CONFIG_HOME", ".config"), "/etc/clbench"};
}

fs::path state_folder() { return xdg_folder("XDG_STATE_HOME", ".local/state"); }

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

std::string host_name() {
  std::array<char, 256> name{};
  if (::gethostname(name.data(), name.size() - 1) != 0 || name[0] == '\0') return "localhost";
  return name.data();
}

}  // namespace clbench
