// Results that were measured earlier.
#pragma once

#include <string>

#include "client/cli/invocation.h"

namespace clbench::cli {

// The JSON file of this name ("-" is standard input), or else the recorded run, cut down to the
// hosts and devices that the command line names. Throws UsageError.
v1::Report load_report(const Invocation& call, const std::string& name);

}  // namespace clbench::cli
