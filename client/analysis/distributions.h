// Tables of the distributions that the judgement consults millions of times.
#pragma once

#include <cstddef>

namespace clbench::analysis {

// Thresholds come in steps of 2%, from 4.5 standard deviations to about 1,700.
inline constexpr std::size_t kThresholdSteps = 300;

double threshold_at(std::size_t step);
// The last step that is not above the threshold, or else the first.
std::size_t step_below(double threshold);

// The chance that Student's t exceeds threshold_at(step). `dof` is rounded down.
double tail_at(std::size_t step, double dof);

// Whether a variance estimate `ratio` times the true variance is within what chance allows.
bool is_plausible_ratio(double ratio, double dof);

}  // namespace clbench::analysis
