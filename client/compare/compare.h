// Comparing results.
#pragma once

#include <string>
#include <vector>

#include "client/compare/change.h"
#include "common/model/results.h"

namespace clbench::compare {

struct Input {
  // The run or file, as the user named it.
  std::string name;
  v1::Report report;
};

// Points into the inputs.
struct DeviceComparison {
  HostedDevice baseline;
  HostedDevice candidate;
  // The candidate's position among the inputs.
  std::size_t input = 0;
  // Without its words: `context`, `notes` and each change's `reason`.
  v1::DevicePair pair;
  // One for each of the pair's changes.
  std::vector<std::optional<Obstacle>> obstacles;
  // By benchmark.
  std::vector<std::pair<std::string, Obstacle>> notes;
};

struct Comparison {
  std::vector<DeviceComparison> pairs;
  std::vector<v1::ComparedDevice> unpaired;
};

// Each later input against the first. With one input, each later device against its first.
Comparison compare_inputs(const std::vector<Input>& inputs);

}  // namespace clbench::compare
