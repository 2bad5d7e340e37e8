// Which devices of a comparison moved further than they do from run to run, and after what change.
#pragma once

#include <string>
#include <vector>

#include "client/compare/compare.h"
#include "client/history/tracks.h"

namespace clbench::compare {

// Where a device's spread came from, from the weakest to the best.
enum class Basis { kNotJudged, kIntervals, kPeers, kHistory };

struct Move {
  // The position among the pair's changes.
  int change = 0;
  bool better = false;
};

struct Movement {
  // The weakest that any of its benchmarks had.
  Basis basis = Basis::kNotJudged;
  // What changed about the device and its host, such as "driver 550.54 -> 560.28".
  std::vector<std::string> context;
  // Those of them that held for a benchmark that moved.
  std::vector<std::string> causes;
  std::vector<Move> moves;
};

// One for each of the comparison's pairs. `past` may be empty.
std::vector<Movement> find_movements(const std::vector<Input>& inputs, const Comparison& comparison,
                                     const history::Evidence& past);

}  // namespace clbench::compare
