// Reading a JSON report a host at a time, since parsing takes many times the size of the text.
#pragma once

#include <functional>
#include <string>

#include "clbench/v1/result.pb.h"

namespace clbench::cli {

// Gives each host to `take`, and returns the rest of the report. "-" is standard input. Throws
// UsageError, perhaps after some hosts have been taken.
v1::Report read_report_file(const std::string& name, const std::function<void(v1::Host&)>& take);

}  // namespace clbench::cli
