#include "common/os/in_place.h"

#include <fcntl.h>
#include <sys/statfs.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>

namespace clbench::os {

bool overwrites_in_place(const std::filesystem::path& path) {
  constexpr auto kCopying = std::to_array<std::uint32_t>({
      0x9123683e,  // Btrfs
      0x2fc12fc1,  // ZFS
      0xca451a4e,  // bcachefs
      0xf2f52010,  // F2FS
      0x3434,      // NILFS
  });
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(kCopying, static_cast<std::uint32_t>(system.f_type)) == 0;
}

void without_interruption(const std::function<void()>& work) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before);
  const auto restore = [](sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before, restore);
  work();
}

Descriptor hold(const std::filesystem::path& path) {
  return Descriptor(::open(path.c_str(), O_PATH | O_CLOEXEC));
}

std::filesystem::path path_of(const Descriptor& held) {
  return "/proc/self/fd/" + std::to_string(held.get());
}

}  // namespace clbench::os
