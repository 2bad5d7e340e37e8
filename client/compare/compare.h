// Comparing results.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/compare.pb.h"

namespace clbench::compare {

struct Input {
  // The run or file, as the user named it.
  std::string name;
  v1::Report report;
};

// Each later input against the first. With one input, each later device against its first.
v1::CompareReport compare_inputs(const std::vector<Input>& inputs);

}  // namespace clbench::compare
