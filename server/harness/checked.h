// Work whose result is verified: in full the first time, against a destination that was poisoned,
// and by sentinels at both ends after that. All of it happens outside the time that is measured.
#pragma once

#include "common/model/vocabulary.h"
#include "server/harness/bench.h"
#include "server/harness/workspace.h"

namespace clbench {

inline constexpr std::array kEachWay = {Direction::kToDevice, Direction::kToHost};
inline constexpr std::array kHostMemories = {Memory::kPinned, Memory::kPageable};

// One transfer between the host and the device.
struct Route {
  Direction direction;
  Memory memory;
  Bytes size;

  Variant variant() const { return {direction, memory, kSize(size)}; }
  bool is_pinned_upload() const {
    return direction == Direction::kToDevice && memory == Memory::kPinned;
  }
  // A full check leaves a destination on the host in the cores' caches, and the next copy may take
  // twice as long for it. Most of a large one does not fit there.
  bool needs_second_warm_up() const { return direction == Direction::kToHost && size < 128 * kMiB; }
};

class Check {
 public:
  bool next_is_full() const { return !verified_in_full_; }

  // The device must have finished when `work` returns. Its result is passed on.
  auto around(const auto& work) {
    before();
    auto result = work();
    after();
    verified_in_full_ = true;
    return result;
  }

 protected:
  ~Check() = default;

 private:
  virtual void before() = 0;
  virtual void after() = 0;

  bool verified_in_full_ = false;
};

// Verifies copies of `size` bytes from one memory to another, however they are made.
class CopyCheck : public Check {
 public:
  CopyCheck(Workspace& workspace, std::shared_ptr<PatternMemory> from,
            std::shared_ptr<PatternMemory> to, Bytes size);

  // For copies outside around() that only tune the work, and are not counted.
  void prepare_for_trials();

 private:
  void before() override;
  void after() override;

  Workspace& workspace_;
  std::shared_ptr<PatternMemory> from_;
  std::shared_ptr<PatternMemory> to_;
  std::size_t count_;
  Word key_ = 0;
};

// A transfer between the host and the device.
class CheckedCopy : public CopyCheck {
 public:
  CheckedCopy(Workspace& workspace, const Route& route, Slot slot = Slot::kFirst);
  CheckedCopy(Workspace& workspace, Direction direction, std::shared_ptr<HostMemory> host,
              std::shared_ptr<DeviceMemory> device, Bytes size);

  Words host_words() const { return host_->words(words_in(size_)); }
  const DeviceBlock& device_block() const { return device_->block(); }

  // Does not flush. Call it inside around().
  cl::Event enqueue(const cl::CommandQueue& queue, Blocking blocking = Blocking::kNo) const;
  // One verified copy, from enqueue to completion.
  Seconds time(const cl::CommandQueue& queue);

 private:
  Direction direction_;
  std::shared_ptr<HostMemory> host_;
  std::shared_ptr<DeviceMemory> device_;
  Bytes size_;
};

// The time of one verified transfer after another.
Samples copy_times(Workspace& workspace, Route route);

// Verifies a kernel that should leave the pattern in words [first, end) of its output.
class OutputCheck final : public Check {
 public:
  OutputCheck(std::shared_ptr<DeviceMemory> output, std::size_t first, std::size_t end);

  const cl::Buffer& buffer() const { return output_->buffer(); }

 private:
  void before() override;
  void after() override;

  std::shared_ptr<DeviceMemory> output_;
  std::size_t first_;
  std::size_t end_;
};

}  // namespace clbench
