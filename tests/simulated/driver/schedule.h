// When each command runs. Its effect on memory comes only once the host could know that it has
// ended, so a program that reads a result too soon, or reuses a source too soon, gets wrong data.
#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace clbench::simulated {

// A span, or a point on CLOCK_MONOTONIC.
using Time = std::chrono::nanoseconds;

inline Time seconds(double count) {
  return std::chrono::round<Time>(std::chrono::duration<double>(count));
}

// The parts of a device that work side by side.
enum class Engine { kCompute, kUpload, kDownload };

struct Command {
  Engine engine = Engine::kCompute;
  Time duration{};
  std::function<void()> effect;
  bool is_mapping = false;
  Time latency{};
  std::vector<std::shared_ptr<Command>> after;

  bool submitted = false;
  Time queued{};
  Time submit{};
  Time start{};
  Time end{};
};

using CommandPointer = std::shared_ptr<Command>;

class Schedule {
 public:
  void enqueue(CommandPointer command) { unsubmitted_.push_back(std::move(command)); }
  // Gives every command so far its start and its end.
  void submit(Time now);
  // Carries out the commands that have ended.
  void settle(Time now);

 private:
  std::vector<CommandPointer> unsubmitted_;
  std::multimap<Time, CommandPointer> by_end_;
  std::array<Time, 3> engine_free_{};
};

}  // namespace clbench::simulated
