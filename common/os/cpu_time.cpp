#include "common/os/cpu_time.h"

#include <ctime>

namespace clbench::os {

Seconds cpu_time_of_other_threads() {
  const auto time_on = [](clockid_t clock) -> Seconds {
    timespec time{};
    ::clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  return time_on(CLOCK_PROCESS_CPUTIME_ID) - time_on(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace clbench::os
