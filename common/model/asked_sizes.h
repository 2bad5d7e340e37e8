// The sizes that a run asks for, as both sides of a request read them.
#pragma once

#include <set>

#include "clbench/v1/run.pb.h"

namespace clbench {

// Each is another pass over a benchmark, and all of them share its timeout.
inline constexpr std::size_t kMaxSizes = 16;

// Empty if the profile's sweeps stand.
inline std::set<std::uint64_t> asked_sizes(const v1::RunOptions& options) {
  std::set<std::uint64_t> sizes(options.more_sizes().begin(), options.more_sizes().end());
  if (options.size() != 0) sizes.insert(options.size());
  return sizes;
}

}  // namespace clbench
