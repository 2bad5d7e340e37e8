#include "server/harness/checked.h"

namespace clbench {

using Either = std::shared_ptr<PatternMemory>;

CopyCheck::CopyCheck(Workspace& workspace, std::shared_ptr<PatternMemory> from,
                     std::shared_ptr<PatternMemory> to, Bytes size)
    : workspace_(workspace), from_(std::move(from)), to_(std::move(to)), count_(words_in(size)) {}

void CopyCheck::prepare_for_trials() {
  from_->hold_pattern(count_);
  to_->forget();
}

void CopyCheck::before() {
  if (next_is_full()) {
    from_->hold_pattern(count_);
    to_->poison(count_);
    return;
  }
  key_ = workspace_.fresh_key();
  from_->set_word(0, key_);
  from_->set_word(count_ - 1, ~key_);
}

void CopyCheck::after() {
  if (next_is_full()) return to_->verify(0, count_);
  to_->expect_word(0, key_);
  to_->expect_word(count_ - 1, ~key_);
}

CheckedCopy::CheckedCopy(Workspace& workspace, const Route& route, Slot slot)
    : CheckedCopy(workspace, route.direction, workspace.host(route.memory, route.size, slot),
                  workspace.device(route.size, slot), route.size) {}

CheckedCopy::CheckedCopy(Workspace& workspace, Direction direction,
                         std::shared_ptr<HostMemory> host, std::shared_ptr<DeviceMemory> device,
                         Bytes size)
    : CopyCheck(workspace, direction == Direction::kToDevice ? Either(host) : device,
                direction == Direction::kToDevice ? Either(device) : host, size),
      direction_(direction),
      host_(std::move(host)),
      device_(std::move(device)),
      size_(size) {}

cl::Event CheckedCopy::enqueue(const cl::CommandQueue& queue, Blocking blocking) const {
  return direction_ == Direction::kToDevice ? device_block().write(queue, 0, host_words(), blocking)
                                            : device_block().read(queue, 0, host_words(), blocking);
}

Seconds CheckedCopy::time(const cl::CommandQueue& queue) {
  return around([&] { return time_of([&] { enqueue(queue).wait(); }); });
}

Samples copy_times(Workspace& workspace, Route route) {
  CheckedCopy copy(workspace, route);
  if (route.needs_second_warm_up()) copy.time(workspace.session().queue());
  for (;;) co_yield copy.time(workspace.session().queue());
}

OutputCheck::OutputCheck(std::shared_ptr<DeviceMemory> output, std::size_t first, std::size_t end)
    : output_(std::move(output)), first_(first), end_(end) {}

void OutputCheck::before() {
  if (next_is_full()) return output_->poison(end_);
  for (const std::size_t index : {first_, end_ - 1}) output_->set_word(index, ~pattern_word(index));
}

void OutputCheck::after() {
  if (next_is_full()) return output_->verify(first_, end_);
  for (const std::size_t index : {first_, end_ - 1})
    output_->expect_word(index, pattern_word(index));
}

}  // namespace clbench
