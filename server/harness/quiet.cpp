#include "server/harness/quiet.h"

#include <ctime>
#include <thread>

namespace clbench {

bool wait_for_quiet(Seconds most) {
  // A running thread's time is only counted at the scheduler's ticks, which may be 10 ms apart.
  constexpr Seconds kLook{0.012};
  constexpr double kIdleShare = 0.1;
  const auto used = [] { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); };
  for (Seconds waited{0}; waited < most; waited += kLook) {
    const Seconds before = used();
    std::this_thread::sleep_for(kLook);
    if (used() - before < kIdleShare * kLook) return true;
  }
  return false;
}

}  // namespace clbench
