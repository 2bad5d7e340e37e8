// Whether two figures differ.
#pragma once

#include "clbench/v1/compare.pb.h"

namespace clbench::compare {

// One run's interval says nothing of drift between runs, which is seldom below 1%. So a change
// counts only if its whole interval lies beyond this: 1%, or 0.01 for a difference.
inline constexpr double kLeastChange = 0.01;

// Sets the ratio or difference, the verdict and the reason from `baseline`, `candidate`, `unit`
// and `better`. Both sides must be present.
void judge(v1::Change& change);

}  // namespace clbench::compare
