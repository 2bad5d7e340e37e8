#pragma once

#include <string>
#include <vector>

#include "clbench/v1/result.pb.h"

namespace clbench::host {

// An id for each device, in order: the platform, then the full PCI address, or without one "cpu"
// or the name less its version numbers. Twins get "-2", "-3" in the driver's order. Histories are
// keyed by these, so a change to the rule breaks every series.
std::vector<std::string> device_ids(const std::vector<v1::Device>& devices);

}  // namespace clbench::host
