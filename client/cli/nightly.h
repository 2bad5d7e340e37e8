// Runs the fleet, judges it, and measures each new suspect again before it alerts.
#pragma once

#include <string>

#include "client/cli/invocation.h"
#include "client/cli/run_options.h"

namespace clbench::cli {

struct NightlyArguments {
  RunArguments run;
  std::string max_age;
  std::vector<std::string> notify;
};

ExitStatus nightly(Invocation& call, const NightlyArguments& arguments);

}  // namespace clbench::cli
