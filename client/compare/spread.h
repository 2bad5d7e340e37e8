// How far a benchmark's figures move between two results, and how far they move anyway.
#pragma once

#include <optional>
#include <vector>

#include "client/analysis/signals.h"

namespace clbench::compare {

// The change in score from one result to another: positive is better. For a family, what two thirds
// of it agree on, which is 0 if they disagree. NaN if the two have none of its figures in common.
double shift_of(const analysis::Signal& signal, const history::Sample& before,
                const history::Sample& after, analysis::SeriesIndex& lookup);

// The signal's swing over a device's own results, if it has enough of them. Also gives a family's
// steadier members more say. The jump to the result at `judged` must not widen what it is held
// against.
std::optional<double> own_swing(analysis::Signal& signal, const history::Track& track, Time judged,
                                analysis::SeriesIndex& lookup);

// The swing that the same figure's shifts on devices of one model suggest, if there are enough.
std::optional<double> peer_swing(const std::vector<double>& shifts);

// What speaks for a shift besides its size.
enum class Support {
  kNone,
  // Something changed that could have caused it.
  kCause,
  // And most devices with that change moved the same way.
  kCompany,
};

// The least shift that counts.
double least_shift(analysis::FigureKind kind, double swing, Support support);

}  // namespace clbench::compare
