#include "client/cli/judging.h"

#include <limits>

#include "client/analysis/summary.h"
#include "client/cli/fleet_run.h"
#include "client/cli/results.h"
#include "client/html/trends.h"
#include "proto/support/errors.h"
#include "proto/support/json.h"

namespace clbench::cli {
namespace {

std::string page_of(const Invocation& call, const history::Store& store,
                    const v1::CheckReport& report) {
  history::Filter filter{.devices = call.options.devices};
  for (const v1::Subject& subject : report.checked()) {
    if (filter.hosts.empty() || filter.hosts.back() != subject.host()) {
      filter.hosts.push_back(subject.host());
    }
  }
  return html::render_page(store.latest(filter).report,
                           {.check = &report, .trends = html::trends_from(store)});
}

}  // namespace

std::optional<fleet::Inventory> chosen_inventory(const Options& options) {
  if (options.hosts.empty() && !options.inventory.empty()) {
    return fleet::load_inventory(options.inventory, options.groups);
  }
  if (options.hosts.empty() && options.groups.empty() && !options.local) return std::nullopt;
  const std::vector<fleet::Target> targets = targets_of(options);
  return fleet::Inventory{.hosts = {targets.begin(), targets.end()}};
}

Seconds max_age_of(const Options& options, const std::string& typed) {
  return positive_duration("--max-age", typed.empty() ? options.max_age : typed)
      .value_or(analysis::kDefaultMaxAge);
}

void require_history(const Options& options) {
  std::error_code error;
  if (!std::filesystem::exists(options.db, error) && !error) {
    throw UsageError("there is no history at " + options.db +
                     ": `run`, `nightly` and `import` start one, and --db names another");
  }
}

void remember_alerts(const Options& options, const v1::CheckReport& report) {
  if (options.no_record || !history::is_writable(options.db)) return;
  if (report.alerts().empty() && report.muted().empty() && report.resolved().empty()) return;
  try {
    history::Store(options.db, history::Access::kWrite).update_alerts(report);
  } catch (const std::runtime_error& error) {
    warn(std::string("the alerts could not be remembered: ") + error.what());
  }
}

void print_check(Invocation& call, const history::Store& store, const v1::CheckReport& report,
                 bool all, const std::string& preface) {
  switch (call.format) {
    case Format::kJson:
      return call.out.write(to_json(report));
    case Format::kJunit:
      return call.out.write(analysis::junit(report));
    case Format::kCsv:
      return call.out.write(render::grid_csv(analysis::alert_grid(report)));
    case Format::kHtml:
      return call.out.write(page_of(call, store, report));
    default:
      const std::size_t most =
          all ? std::numeric_limits<std::size_t>::max() : analysis::kBriefEntries;
      call.out.write(document_in_format(call, analysis::summary(report, most, preface)));
  }
}

}  // namespace clbench::cli
