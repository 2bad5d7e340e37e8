#include "server/benchmarks/map_cycle.h"

namespace clbench {
namespace {

constexpr Bytes kSmallestPage = 4 * kKiB;

cl_map_flags map_flags(Access access) {
  if (access == Access::kRead) return CL_MAP_READ;
  return access == Access::kWrite ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
}

}  // namespace

MapCycle::MapCycle(Workspace& workspace, const MapCase& map_case, cl::CommandQueue queue)
    : workspace_(workspace),
      case_(map_case),
      queue_(std::move(queue)),
      words_(words_in(map_case.size)),
      pattern_sum_(map_case.access == Access::kRead ? sum_pattern(words_) : 0) {
  if (case_.access == Access::kInvalidate && !workspace.session().at_least(12)) {
    throw unsupported("an invalidating map needs OpenCL 1.2");
  }
}

void MapCycle::allocate() {
  const cl::Context& context = workspace_.session().context();
  buffer_ = cl::Buffer();
  key_ = 0;
  if (case_.allocation == Allocation::kUseHost) {
    host_ = allocate_pageable(case_.size);
    fill_pattern(host_.words, 0);
    buffer_ = {context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, case_.size, host_.words.data()};
    return;
  }
  const cl_mem_flags place = case_.allocation == Allocation::kAllocHost ? CL_MEM_ALLOC_HOST_PTR : 0;
  buffer_ = {context, CL_MEM_READ_WRITE | place, case_.size};
  // A read must have something to verify. A write gets the buffer untouched.
  if (case_.access == Access::kRead && !case_.kernel_wrote) {
    const auto source = workspace_.host(HostKind::kPinned, case_.size);
    source->hold_pattern(words_);
    DeviceBlock(buffer_).write(queue_, 0, source->words(words_)).wait();
  }
}

MapTimes MapCycle::run() {
  if (case_.first_use || buffer_() == nullptr) allocate();
  if (case_.kernel_wrote) {
    key_ = workspace_.fresh_key();
    workspace_.kernels().fill(buffer_, words_, key_);
  } else if (!case_.first_use) {
    // The driver cannot tell that the last cycle's kernel only read.
    hand_to_host();
  }
  MapTimes times = map_and_unmap();
  times.next_kernel = workspace_.kernels().check(buffer_, 0, words_, key_);
  return times;
}

// Some drivers move a page only when it is touched.
void MapCycle::hand_to_host() {
  void* const mapping =
      queue_.enqueueMapBuffer(buffer_, CL_TRUE, map_flags(case_.access), 0, case_.size);
  for (std::size_t i = 0; i < words_; i += words_in(kSmallestPage)) {
    volatile Word& word = static_cast<Word*>(mapping)[i];
    if (case_.access == Access::kRead) {
      [[maybe_unused]] const Word seen = word;
    } else {
      word = kPoison;
    }
  }
  cl::Event unmapped;
  queue_.enqueueUnmapMemObject(buffer_, mapping, nullptr, &unmapped);
  unmapped.wait();
}

MapTimes MapCycle::map_and_unmap() {
  MapTimes times{};
  Words mapping;
  times.map = time_command([&] {
    cl::Event mapped;
    mapping = {static_cast<Word*>(queue_.enqueueMapBuffer(buffer_, CL_TRUE, map_flags(case_.access),
                                                          0, case_.size, nullptr, &mapped)),
               words_};
    return mapped;
  });

  std::optional<Fault> corruption;
  if (case_.access == Access::kRead) {
    Word sum = 0;
    times.access = time_of([&] { sum = sum_words(mapping); });
    if (sum != pattern_sum_ + static_cast<Word>(words_) * key_) {
      const std::size_t at = find_mismatch(mapping, 0, key_).value_or(0);
      corruption = wrong_data(at, pattern_word(at) + key_, mapping[at]);
    }
  } else {
    key_ = workspace_.fresh_key();
    times.access = time_of([&] { fill_pattern(mapping, 0, key_); });
  }

  times.unmap = time_command([&] {
    cl::Event unmapped;
    queue_.enqueueUnmapMemObject(buffer_, mapping.data(), nullptr, &unmapped);
    return unmapped;
  });
  if (corruption) throw Fault(*corruption);
  return times;
}

Seconds MapCycle::time_kernel_alone() {
  if (buffer_() == nullptr) run();
  return workspace_.kernels().check(buffer_, 0, words_, key_);
}

}  // namespace clbench
