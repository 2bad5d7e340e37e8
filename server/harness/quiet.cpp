#include "server/harness/quiet.h"

#include <thread>

#include "common/os/cpu_time.h"
#include "server/harness/stopwatch.h"

namespace clbench {

bool wait_for_quiet(Seconds most) {
  // A running thread's time is only counted at the scheduler's ticks, which may be 10 ms apart.
  constexpr Seconds kLook{0.012};
  constexpr double kIdleShare = 0.1;
  for (Seconds waited{0}; waited < most; waited += kLook) {
    const Seconds before = os::cpu_time_of_other_threads();
    for (const Stopwatch watch; watch.elapsed() < kLook;) std::this_thread::yield();
    if (os::cpu_time_of_other_threads() - before < kIdleShare * kLook) return true;
  }
  return false;
}

}  // namespace clbench
