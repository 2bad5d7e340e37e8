#pragma once

#include <string>

#include "client/http/overview.h"

namespace clbench::http {

// What /metrics serves. docs/metrics.md lists the series. No label holds a run's id, a time or a
// message, so their number depends on the fleet alone.
std::string render_metrics(const Overview& overview);

}  // namespace clbench::http
