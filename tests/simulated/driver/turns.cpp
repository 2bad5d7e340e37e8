#include "tests/simulated/driver/turns.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/simulated/clock/clock.h"

namespace clbench::simulated {
namespace {

using namespace std::chrono_literals;
using HostClock = std::chrono::steady_clock;

// A shorter wait may overtake other threads: the error is small, and looking at them is not cheap.
constexpr Time kShortWait = 100us;
constexpr auto kPause = 50us;
// Against a thread that spins until the waiting one is back.
constexpr int kMostPauses = 20000;

struct SimulatedClock {
  decltype(&clbench_simulated_clock_stop) stop;
  decltype(&clbench_simulated_clock_resume) resume;
};

// Holds nulls if the clock is not preloaded.
const SimulatedClock& simulated_clock() {
  static const SimulatedClock kClock = {
      reinterpret_cast<decltype(kClock.stop)>(dlsym(RTLD_DEFAULT, "clbench_simulated_clock_stop")),
      reinterpret_cast<decltype(kClock.resume)>(
          dlsym(RTLD_DEFAULT, "clbench_simulated_clock_resume"))};
  return kClock;
}

Time now() { return HostClock::now().time_since_epoch(); }

bool is_asleep(const std::filesystem::path& task) {
  std::string status;
  std::getline(std::ifstream(task / "stat"), status);
  return status.empty() || status.substr(status.rfind(')')).starts_with(") S");
}

}  // namespace

Time Turns::enter() {
  const auto stop = simulated_clock().stop;
  if (stop != nullptr) stop();
  ++entering_;
  mutex_.lock();
  --entering_;
  return now();
}

void Turns::leave_at(Time time, const std::function<void()>& last_work) {
  const auto resume = simulated_clock().resume;
  if (resume != nullptr && time - now() > kShortWait) wait_for_others(time);
  last_work();
  if (resume != nullptr) resume(time.count());
  mutex_.unlock();
  if (resume == nullptr) std::this_thread::sleep_until(HostClock::time_point(time));
}

// The clock may jump to `time` only when no other thread has anything to do before then.
void Turns::wait_for_others(Time time) {
  waiting_[gettid()] = time;
  for (int pauses = 0; pauses < kMostPauses && now() < time; ++pauses) {
    const bool first =
        std::ranges::all_of(waiting_, [&](const auto& other) { return other.second >= time; });
    if (first && others_are_idle()) break;
    mutex_.unlock();
    std::this_thread::sleep_for(kPause);
    mutex_.lock();
  }
  waiting_.erase(gettid());
}

bool Turns::others_are_idle() const {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (!waiting_.contains(std::stoi(task.path().filename())) && !is_asleep(task)) return false;
  }
  // A thread that waits for its turn sleeps too.
  return entering_ == 0;
}

}  // namespace clbench::simulated
