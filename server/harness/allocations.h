// Raw memory of each kind, on the host and on the device.
#pragma once

#include <functional>
#include <memory>

#include "common/model/vocabulary.h"
#include "server/harness/session.h"

namespace clbench {

// With a second copy queued, the link does not idle while the host notices the first one's end.
constexpr std::size_t kCopiesInFlight = 2;

// Owns a block of host memory.
struct HostBlock {
  Words words;
  std::shared_ptr<void> owner;
};

// Page-aligned, and not yet touched.
HostBlock allocate_pageable(Bytes size);
// A CL_MEM_ALLOC_HOST_PTR buffer that stays mapped: OpenCL's way to ask for page-locked memory.
HostBlock allocate_pinned(Session& session, Bytes size);

// For the handler of a cl::Error from `allocate(size)`. Drivers differ in the codes that they give,
// so this tries a single page, and throws a shortage, a refusal of that `kind` of memory, or a
// failure if not even a plain page is granted.
[[noreturn]] void throw_for_allocation(Session& session, const std::string& kind, Bytes size,
                                       const std::function<void(Bytes)>& allocate);

// A plain buffer, or a shared virtual memory allocation.
class DeviceBlock {
 public:
  explicit DeviceBlock(cl::Buffer buffer) : buffer_(std::move(buffer)) {}
  // Uses it once, since drivers may allocate only then.
  static DeviceBlock plain(Session& session, Bytes size);
  // Throws if the device has no shared virtual memory.
  static DeviceBlock shared(Session& session, Bytes size);

  // Null for shared virtual memory.
  const cl::Buffer& buffer() const { return buffer_; }

  // `first` counts words. Neither call flushes.
  cl::Event write(const cl::CommandQueue& queue, std::size_t first, Words from,
                  Blocking blocking = Blocking::kNo) const;
  cl::Event read(const cl::CommandQueue& queue, std::size_t first, Words to,
                 Blocking blocking = Blocking::kNo) const;

 private:
  DeviceBlock() = default;

  cl::Buffer buffer_;
  std::shared_ptr<Word> shared_;
};

}  // namespace clbench
