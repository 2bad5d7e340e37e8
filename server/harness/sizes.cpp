#include "server/harness/sizes.h"

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "proto/support/limits.h"
#include "proto/support/units.h"

namespace clbench {
namespace {

namespace fs = std::filesystem;

// Kernels index words with 32 bits.
constexpr Bytes kLargestBuffer = 8 * kGiB;
// A run holds up to four buffers of the largest size on each side, and leaves others some room.
constexpr Bytes kBuffersPerSide = 5;

// The number after `key` in a file of "key number" lines, or the file's first if the key is empty.
std::optional<Bytes> read_number(const fs::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  Bytes number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

fs::path own_control_group(const fs::path& root) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("0::")) return line.substr(3);
  }
  return "/";
}

}  // namespace

Bytes largest_device_buffer(const MemoryLimits& limits) {
  Bytes largest =
      std::min({kLargestBuffer, limits.max_allocation, limits.device_memory / kBuffersPerSide});
  if (limits.unified) largest = std::min(largest, limits.free_host_memory / (2 * kBuffersPerSide));
  return std::max(largest, kMinSize);
}

Bytes largest_transfer(const MemoryLimits& limits) {
  return std::clamp(limits.free_host_memory / kBuffersPerSide, kMinSize,
                    largest_device_buffer(limits));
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

std::vector<Bytes> geometric_steps(Bytes first, Bytes last, Bytes factor) {
  std::vector<Bytes> steps;
  for (Bytes step = first; step <= last; step *= factor) steps.push_back(step);
  return steps;
}

Bytes free_host_memory(const fs::path& root) {
  const std::optional<Bytes> kibibytes = read_number(root / "proc/meminfo", "MemAvailable:");
  Bytes free = kibibytes ? *kibibytes * kKiB : std::numeric_limits<Bytes>::max();
  for (fs::path group = own_control_group(root);; group = group.parent_path()) {
    const fs::path folder = root / "sys/fs/cgroup" / group.relative_path();
    if (const std::optional<Bytes> limit = read_number(folder / "memory.max")) {
      // Cached files give way, so only anonymous memory counts as used.
      const Bytes used = read_number(folder / "memory.stat", "anon").value_or(0);
      free = std::min(free, *limit - std::min(*limit, used));
    }
    if (!group.has_relative_path()) return free;
  }
}

}  // namespace clbench
