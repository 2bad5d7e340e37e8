#include "server/agent/host_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "proto/support/text.h"

namespace clbench::agent {
namespace {

constexpr mode_t kReadableByAll = 0644;

// flock needs only read access. O_CREAT comes second because in a sticky folder such as /run/lock
// the kernel refuses it on another user's file. Anyone can write there, so links are not followed.
int open_shared(const char* path) {
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  const int existing = ::open(path, kFlags);
  if (existing >= 0 || errno != ENOENT) return existing;
  const int made = ::open(path, kFlags | O_CREAT | O_EXCL, kReadableByAll);
  if (made < 0) return errno == EEXIST ? ::open(path, kFlags) : made;
  ::fchmod(made, kReadableByAll);  // Whatever the umask.
  return made;
}

}  // namespace

bool HostLock::try_take() {
  Descriptor file(open_shared(file_.c_str()));
  if (file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0) {
    held_ = std::move(file);
    return true;
  }
  const int error = errno;
  if (error == EWOULDBLOCK) return false;
  trouble_ =
      clean_text("cannot lock " + file_.string() + " (" + std::generic_category().message(error) +
                 "), so another clbench could run on this host at the same time");
  return true;
}

}  // namespace clbench::agent
