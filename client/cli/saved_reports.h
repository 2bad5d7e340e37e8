// Results that were measured earlier.
#pragma once

#include <string>

#include "client/cli/invocation.h"

namespace clbench::cli {

// A whole JSON report; "-" is standard input. Throws UsageError.
v1::Report read_report(const std::string& name);

// The JSON file of this name ("-" is standard input), or else the recorded run, cut down to the
// hosts and devices that the command line names. Throws UsageError.
v1::Report load_report(const Invocation& call, const std::string& name);

// Prints what load_report() would give. In JSON it holds only one host unpacked at a time.
void show_report(Invocation& call, const std::string& name, bool all_rows);

}  // namespace clbench::cli
