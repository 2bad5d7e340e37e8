#include "tests/simulated/clock/clock.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>

namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

int real_clock(clockid_t clock, timespec* time) {
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

std::int64_t real_nanoseconds(clockid_t clock) {
  timespec time{};
  real_clock(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

class Clock {
 public:
  bool simulated() const { return simulated_; }

  std::int64_t now() {
    const std::lock_guard lock(mutex_);
    return read();
  }

  std::int64_t stop() {
    const std::lock_guard lock(mutex_);
    time_ = simulated_ ? read() : real_nanoseconds(CLOCK_MONOTONIC);
    ++stops_;
    simulated_ = true;
    return time_;
  }

  void resume(std::int64_t time) {
    const std::lock_guard lock(mutex_);
    time_ = std::max(time_, time);
    cpu_time_ = real_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    --stops_;
  }

 private:
  std::int64_t read() const {
    return time_ + (stops_ == 0 ? real_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_time_ : 0);
  }

  std::mutex mutex_;
  std::atomic<bool> simulated_ = false;
  int stops_ = 0;
  // The simulated time and the CPU time when the clock last stopped or resumed.
  std::int64_t time_ = 0;
  std::int64_t cpu_time_ = 0;
};

Clock& the_clock() {
  static constinit Clock clock;
  return clock;
}

}  // namespace

std::int64_t clbench_simulated_clock_stop() { return the_clock().stop(); }

void clbench_simulated_clock_resume(std::int64_t nanoseconds) { the_clock().resume(nanoseconds); }

extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock,
                                                            timespec* time) noexcept {
  if (clock != CLOCK_MONOTONIC || !the_clock().simulated()) return real_clock(clock, time);
  const std::int64_t now = the_clock().now();
  *time = {now / kSecond, now % kSecond};
  return 0;
}
