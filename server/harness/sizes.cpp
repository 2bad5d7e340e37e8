#include "server/harness/sizes.h"

#include <algorithm>
#include <bit>

#include "common/model/limits.h"
#include "common/text/units.h"

namespace clbench {
namespace {

// Kernels index words with 32 bits.
constexpr Bytes kLargestBuffer = 8 * kGiB;
// A run holds up to four buffers of the largest size on each side, and leaves others some room.
constexpr Bytes kBuffersPerSide = 5;

void tighten(SizeLimit& limit, Bytes largest, const std::string& reason) {
  if (largest < limit.largest) limit = {std::max(largest, kMinSize), reason};
}

}  // namespace

SizeLimit device_buffer_limit(const MemoryLimits& limits) {
  SizeLimit limit{kLargestBuffer, "the most that clbench's kernels can index"};
  tighten(
      limit, limits.max_allocation,
      limits.stepped_down ? "after the driver refused more" : "the device's largest allocation");
  tighten(limit, limits.device_memory / kBuffersPerSide,
          "a fifth of the device's memory, since a run holds several");
  if (limits.unified) {
    tighten(limit, limits.free_host_memory / (2 * kBuffersPerSide),
            "a tenth of free host memory, which the device shares, since a run holds several");
  }
  return limit;
}

SizeLimit transfer_limit(const MemoryLimits& limits) {
  SizeLimit limit = device_buffer_limit(limits);
  tighten(limit, limits.free_host_memory / kBuffersPerSide,
          "a fifth of free host memory, since a run holds several");
  return limit;
}

Bytes clamp_size(Bytes size, Bytes largest) {
  return size <= largest ? std::max(kMinSize, size / kMinSize * kMinSize) : std::bit_floor(largest);
}

std::vector<Bytes> clamp_sweep(const std::vector<Bytes>& steps, Bytes largest) {
  constexpr Bytes kWidestGap = 4;
  std::vector<Bytes> kept;
  for (const Bytes step : steps) {
    const Bytes size = clamp_size(step, largest);
    if (step <= largest || kept.empty() || size >= kWidestGap * kept.back()) kept.push_back(size);
  }
  return kept;
}

std::optional<Bytes> step_below(Bytes refused) {
  if (refused <= kSmallestStepDown) return std::nullopt;
  return std::bit_floor(refused - 1);
}

std::vector<Bytes> geometric_steps(Bytes first, Bytes last, Bytes factor) {
  std::vector<Bytes> steps;
  for (Bytes step = first; step <= last; step *= factor) steps.push_back(step);
  return steps;
}

}  // namespace clbench
