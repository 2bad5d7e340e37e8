#include "client/http/site.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/http/api.h"
#include "client/http/exposition.h"
#include "client/query/spelling.h"
#include "common/text/errors.h"

namespace clbench::http {
namespace {

using std::chrono::system_clock;

// Well inside Prometheus's default scrape timeout of 10 s.
constexpr std::chrono::seconds kPatience{3};
// Results grow old and mutes end with no change to any file.
constexpr std::chrono::minutes kSnapshotLife{5};
// The oldest snapshot that may stand in while a new one is made.
constexpr std::chrono::minutes kShelfLife{15};
constexpr std::string_view kRunPrefix = "/api/v1/runs/";

}  // namespace

struct Site::Route {
  // One that ends in a slash and is not the root takes a name after it.
  std::string_view path;
  // Nothing if the route reads its parameters itself.
  std::optional<Takes> takes;
  Response (*answer)(Site&, const Target&, const Query&);
};

const Site::Route* Site::find_route(const std::string& path) {
  static constexpr Route kRoutes[] = {
      {"/", Takes::kFilters,
       [](Site& site, const Target&, const Query& query) { return site.page(query); }},
      {"/page/summary", Takes::kFilters,
       [](Site& site, const Target&, const Query& query) -> Response {
         return {Status::kOk, kJson, site.summary(query)};
       }},
      {"/page/device", std::nullopt,
       [](Site& site, const Target& target, const Query&) { return site.device(target); }},
      {"/metrics", Takes::kFilters,
       [](Site& site, const Target&, const Query& query) -> Response {
         Response response{Status::kOk, kExpositionType, site.metrics(query)};
         add_warning_header(response, query.warnings);
         return response;
       }},
      {"/api/v1/latest", Takes::kPaging,
       [](Site& site, const Target& target, const Query& query) {
         return api::latest(site.open(), target, query);
       }},
      {"/api/v1/runs", Takes::kPaging,
       [](Site& site, const Target& target, const Query& query) {
         return api::runs(site.open(), target, query);
       }},
      {kRunPrefix, Takes::kPaging,
       [](Site& site, const Target& target, const Query& query) {
         return api::run(site.open(), target.path.substr(kRunPrefix.size()), target, query);
       }},
      {"/api/v1/history", Takes::kPoints,
       [](Site& site, const Target& target, const Query& query) {
         return api::series(site.open(), target, query);
       }},
      {"/api/v1/alerts", Takes::kPaging,
       [](Site& site, const Target& target, const Query& query) {
         return api::alerts(site.snapshot()->overview.check, target, query);
       }},
      {"/api/v1/table", Takes::kTable,
       [](Site& site, const Target& target, const Query& query) {
         return api::table(site.open(), site.inventory(), site.sources_.max_age, target, query);
       }},
  };
  std::string_view wanted = path;
  if (wanted.size() > 1 && wanted.ends_with('/')) wanted.remove_suffix(1);
  if (wanted.starts_with(kRunPrefix)) wanted = kRunPrefix;
  const Route* route = std::ranges::find(kRoutes, wanted, &Route::path);
  return route == std::end(kRoutes) ? nullptr : route;
}

Site::Site(Sources sources)
    : sources_(std::move(sources)),
      watched_(open()),
      cache_(
          [this] {
            Snapshot made{load_overview(sources_)};
            made.summary = summary_of(made.overview, {});
            made.metrics = render_metrics(made.overview);
            return made;
          },
          kPatience, kShelfLife) {
  if (!sources_.inventory.empty()) load_inventory(sources_.inventory, sources_.groups);
}

Response Site::get(const std::string& text) {
  Target target;
  Query query;
  const Route* route = nullptr;
  // Only these errors are the caller's. A file that has become unreadable is the server's.
  try {
    target = parse_target(text);
    route = find_route(target.path);
    if (route != nullptr && route->takes) {
      query = parse_query(target, *route->takes, system_clock::now());
    }
  } catch (const UsageError& error) {
    return refusal(text, Status::kBadRequest, error.what());
  }
  try {
    if (query.filtered) resolve(query);
  } catch (const std::runtime_error& error) {
    if (target.path != "/") throw;
    return refusal(text, Status::kServerError, error.what());
  }
  if (route != nullptr) return route->answer(*this, target, query);
  return error_response(Status::kNotFound,
                        fmt::format("no route '{}'. There are: /, /metrics, /healthz, and under "
                                    "/api/v1/: latest, runs, runs/ID, history, alerts, table",
                                    target.path));
}

Inventory Site::inventory() const {
  if (sources_.inventory.empty()) return {};
  return load_inventory(sources_.inventory, sources_.groups);
}

void Site::resolve(Query& query) const {
  const history::Store store = open();
  Inventory lab;
  try {
    lab = inventory();
  } catch (const UsageError&) {
    // Results stay readable while the inventory is broken, unless they are picked through it.
    if (!query.hosts.groups.empty() || !query.hosts.labels.empty()) throw;
  }
  query.warnings = query::misspellings(query.filter, store, lab);
  for (std::string& warning : query::choose_hosts(query.hosts, store, lab, query.filter)) {
    query.warnings.push_back(std::move(warning));
  }
}

Cache<Site::Snapshot>::Pointer Site::snapshot() {
  return cache_.get([this] {
    std::error_code absent;
    const auto edited = std::filesystem::last_write_time(sources_.inventory, absent);
    return fmt::format("{} {} {}", watched_.revision(), edited.time_since_epoch().count(),
                       system_clock::now().time_since_epoch() / kSnapshotLife);
  });
}

std::string Site::metrics(const Query& query) {
  if (!query.filtered) return snapshot()->metrics;
  return render_metrics(narrow(snapshot()->overview, open(), query.filter));
}

}  // namespace clbench::http
