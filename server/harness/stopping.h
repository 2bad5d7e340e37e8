// When to stop taking samples. Plain numbers only.
#pragma once

#include <cstddef>
#include <vector>

#include "common/text/units.h"
#include "server/harness/statistics.h"

namespace clbench {

// A firm figure is within 15%, which is enough for a finding to quote it.
enum class Precision { kRough, kFirm, kTight };

// `tolerance` and `floor` are those of is_tight().
Precision precision_of(const Estimate& estimate, double tolerance, double floor);

// For variants that are sampled in turn.
struct StoppingRule {
  // Taken whatever they cost.
  std::size_t fewest_samples = 3;
  // Until this time is spent, a rough figure gets up to two more.
  Seconds patience{0};
  // Neighbouring samples resemble each other, so a short burst looks tighter than the truth.
  Seconds shortest{0};
  Seconds budget{0};
};

// Whether to take another sample, given the least precise figure so far.
bool wants_more(const StoppingRule& rule, std::size_t samples, Seconds spent, Precision least);

// The count of samples at which to look at an interval again. Looking at growing distances saves
// sorting, and gives luck fewer chances to end the run.
std::size_t next_look(std::size_t samples);

// For a headline that is still loose after that. The times include what it has already had.
struct NarrowingRule {
  double tolerance = 0.01;
  Seconds budget{0};
  // A figure goes on past the budget, up to `most`, while its scatter says that `reach` more, or a
  // few samples, would make it tight.
  Seconds reach{0};
  Seconds most{0};
};

// How many samples to add before asking again: none if the interval is tight, as is_tight() judges
// it with `floor`, or if the time is up. Needs at least two samples.
std::size_t further_samples(const NarrowingRule& rule, const std::vector<double>& samples,
                            double floor, Seconds spent);

}  // namespace clbench
