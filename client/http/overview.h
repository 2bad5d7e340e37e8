// The state of the whole fleet, from which the page, /metrics and the alerts are made.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/analysis/check.h"
#include "client/history/store.h"
#include "common/transport/tls.h"

namespace clbench::http {

// What `serve` reads.
struct Sources {
  std::filesystem::path history;
  // May be empty.
  std::filesystem::path inventory;
  std::vector<std::string> groups;
  TlsOptions tls;
  Seconds max_age = analysis::kDefaultMaxAge;
};

struct Overview {
  // The latest results, with headline measurements only.
  v1::Report report;
  v1::CheckReport check;
  std::map<std::string, Time> last_successes;
  // Hosts whose silence is a fault: those in the inventory that are neither optional nor muted.
  // In lower case. Without an inventory, every host.
  std::optional<std::set<std::string>> expected_hosts;
  std::optional<Time> last_run;
  std::optional<Time> client_certificate_expiry;
  std::vector<analysis::AlertedFigure> figures;
};

// Takes seconds on a large fleet.
Overview load_overview(const Sources& sources);

// The part of `whole` that passes the filter. One that names a metric gets all of its variants.
Overview narrow(const Overview& whole, const history::Store& store, history::Filter filter);

// What /metrics serves. docs/metrics.md lists the series. No label holds a run's id, a time or a
// message, so their number depends on the fleet alone.
std::string render_metrics(const Overview& overview);

}  // namespace clbench::http
