// Which sizes a device and its host can afford. Plain numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clbench {

using Bytes = std::uint64_t;

struct MemoryLimits {
  Bytes device_memory = 0;
  Bytes max_allocation = 0;
  Bytes free_host_memory = 0;
  // The device's buffers come out of host memory too.
  bool unified = false;
  // `max_allocation` is what is left after the driver refused more, and not what it declares.
  bool stepped_down = false;
};

// The tightest of the limits on a buffer.
struct SizeLimit {
  Bytes largest = 0;
  // Such as "a fifth of the device's memory".
  std::string reason;
};

// For a buffer on the device alone, and for one to have on both sides.
SizeLimit device_buffer_limit(const MemoryLimits& limits);
SizeLimit transfer_limit(const MemoryLimits& limits);
inline Bytes largest_device_buffer(const MemoryLimits& limits) {
  return device_buffer_limit(limits).largest;
}
inline Bytes largest_transfer(const MemoryLimits& limits) { return transfer_limit(limits).largest; }

// `size` in whole pages if it fits, else the largest power of two that does.
Bytes clamp_size(Bytes size, Bytes largest);

// The steps that fit. Where they are so sparse that this would stop far short of `largest`, the
// next one is clamped too.
std::vector<Bytes> clamp_sweep(const std::vector<Bytes>& steps, Bytes largest);

// A driver that refuses this little is not short of memory, and would refuse less too.
inline constexpr Bytes kSmallestStepDown = Bytes{64} << 10;

// The largest buffer to try after one of `refused` bytes failed, if less is worth a try.
std::optional<Bytes> step_below(Bytes refused);

// first, first * factor, ... up to last.
std::vector<Bytes> geometric_steps(Bytes first, Bytes last, Bytes factor);

}  // namespace clbench
