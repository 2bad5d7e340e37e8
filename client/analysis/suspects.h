// What `nightly` measures again before it alerts.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "clbench/v1/alert.pb.h"

namespace clbench::analysis {

// What to run on one host. An empty set means whatever the night's run asked for.
struct Suspect {
  std::set<std::string> devices;
  std::set<std::string> benchmarks;
};

// By host, what stands behind the alerts of `first` that were not open before it.
std::map<std::string, Suspect> find_suspects(const v1::CheckReport& first,
                                             const std::vector<v1::Alert>& open_before);

// Adds to `second` the alerts of `first` that the second measurement did not bear out.
void note_cleared(const v1::CheckReport& first, v1::CheckReport& second);

}  // namespace clbench::analysis
