#include "tests/simulated/driver/schedule.h"

#include <algorithm>
#include <utility>

namespace clbench::simulated {

void Schedule::submit(Time now) {
  for (CommandPointer& command : std::exchange(unsubmitted_, {})) {
    Time& free = engine_free_.at(static_cast<std::size_t>(command->engine));
    command->submitted = true;
    command->submit = now;
    command->start = std::max(now + command->latency, free);
    for (const CommandPointer& earlier : std::exchange(command->after, {})) {
      command->start = std::max(command->start, earlier->end);
    }
    free = command->end = command->start + command->duration;
    by_end_.emplace(free, std::move(command));
  }
}

void Schedule::settle(Time now) {
  while (!by_end_.empty() && by_end_.begin()->first <= now) {
    const CommandPointer command = std::move(by_end_.extract(by_end_.begin()).mapped());
    if (const auto effect = std::exchange(command->effect, nullptr)) effect();
  }
}

}  // namespace clbench::simulated
