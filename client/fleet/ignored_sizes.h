// An agent from release 1.0.0 measures one size, and drops the others without a word.
#pragma once

#include <string>

#include "clbench/v1/run.pb.h"

namespace clbench::fleet {

// What to tell the user if this host's results show that; otherwise empty.
std::string ignored_sizes(const v1::RunOptions& options, const v1::Host& host);

}  // namespace clbench::fleet
