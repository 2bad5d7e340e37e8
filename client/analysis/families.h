// Sorts one device's series into families whose night-to-night spreads are alike.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace clbench::analysis {

struct Relative {
  // Small numbers that stand for its benchmark, metric, unit and each of its labels.
  std::span<const std::size_t> traits;
  // Of the thing that was timed. Infinite if that is unknown.
  double seconds = 0;
  double log_variance = 0;
};

// Which traits decide a spread differs from device to device, so a regression tree finds them: a
// family is split by the trait or the duration that best explains its variances, while one clearly
// does. Returns the members of each family, as indices. A series that fits none is left out.
std::vector<std::vector<std::size_t>> find_families(std::span<const Relative> all);

}  // namespace clbench::analysis
