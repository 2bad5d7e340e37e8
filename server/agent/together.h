// Copies on all chosen devices at once, which shows whether they share a link.
#pragma once

#include <map>
#include <string>

#include "server/agent/session.h"

namespace clbench::agent {

// What to add to each device's `transfer` result, by device id: measurements, notes, and a status
// and error if its worker failed.
std::map<std::string, v1::BenchmarkResult> measure_together(const Site& site, const v1::Host& host);

}  // namespace clbench::agent
