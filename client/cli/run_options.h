// From the words of `run` to a request.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/run.pb.h"
#include "client/cli/invocation.h"

namespace clbench::cli {

struct RunArguments {
  std::vector<std::string> benchmarks;
  std::string profile;
  std::vector<std::string> sizes;
  std::vector<std::string> where;
  std::string timeout;
  std::string deadline;
  std::string trace;
  bool force = false;
  bool together = false;
  bool all = false;
};

// Names are left to the agents, which have the catalogue. Throws UsageError.
v1::RunOptions run_options(const RunArguments& arguments, const Options& shared);

// The names in comma lists, each once.
std::vector<std::string> listed_names(const std::vector<std::string>& lists);

}  // namespace clbench::cli
