// Lets one thread at a time into the driver, and makes its call last as long as the model says.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <mutex>

#include "tests/simulated/driver/schedule.h"

namespace clbench::simulated {

class Turns {
 public:
  // Takes the turn, and returns the time.
  Time enter();
  // Calls `last_work`, gives up the turn, and returns at `time`. Other threads get turns meanwhile.
  void leave_at(Time time, const std::function<void()>& last_work);

 private:
  void wait_for_others(Time time);
  bool others_are_idle() const;

  std::mutex mutex_;
  std::atomic<int> entering_ = 0;
  // The time at which each waiting thread will leave.
  std::map<pid_t, Time> waiting_;
};

}  // namespace clbench::simulated
