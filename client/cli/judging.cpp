#include "client/cli/judging.h"

#include <algorithm>
#include <limits>

#include "client/cli/fleet_run.h"
#include "client/cli/results.h"
#include "client/html/page.h"
#include "client/html/removed.h"
#include "common/model/json.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::cli {
namespace {

// Host by host, since another run may have measured one again before this run ended elsewhere.
v1::Report latest_after_run(const history::Store& store, const std::string& run_id,
                            const history::Filter& filter) {
  v1::Report report;
  for (const std::string& name : filter.hosts) {
    history::Filter own{.hosts = {name}, .devices = filter.devices, .until = filter.until};
    if (const auto run = store.run(run_id, own))
      own.until = std::min(filter.until.value_or(Time::max()), html::end_of(run->report));
    v1::Report part = store.latest(own).report;
    for (v1::Host& host : *part.mutable_hosts()) *report.add_hosts() = std::move(host);
  }
  return report;
}

// The results that the check judged, whatever has been recorded since.
std::string page_of(const Invocation& call, const history::Store& store, const Checked& checked) {
  const v1::CheckReport& check = checked.report;
  const Time as_of = to_time(check.as_of());
  const bool of_old_run = !check.run_id().empty() && check.run_id() != store.resolve("latest");
  history::Filter filter{.devices = call.options.devices};
  if (of_old_run || store.runs({.since = as_of + Time::duration(1)}, {.limit = 1}).total() > 0)
    filter.until = as_of;
  for (const v1::Subject& subject : check.checked()) {
    if (filter.hosts.empty() || filter.hosts.back() != subject.host()) {
      filter.hosts.push_back(subject.host());
    }
  }
  v1::Report report;
  if (!filter.hosts.empty())
    report =
        of_old_run ? latest_after_run(store, check.run_id(), filter) : store.latest(filter).report;
  report.set_run_id(check.run_id());
  html::add_removed_devices(store, filter, check, report);
  const html::Ageing ageing{of_old_run ? as_of : std::chrono::system_clock::now(), checked.max_age};
  return html::render_page(
      report,
      {&check, html::trends_from(store, html::kFileTrendPoints, filter), checked.figures, ageing});
}

}  // namespace

std::optional<Inventory> chosen_inventory(const Options& options) {
  if (options.hosts.empty() && !options.inventory.empty()) {
    return load_inventory(options.inventory, options.groups);
  }
  if (options.hosts.empty() && options.groups.empty() && !options.local) return std::nullopt;
  const std::vector<fleet::Target> targets = targets_of(options);
  return Inventory{.hosts = {targets.begin(), targets.end()}};
}

std::vector<std::string> typed_hosts(const Invocation& call) {
  const Options& typed = call.typed;
  if (typed.hosts.empty() && typed.inventory.empty() && typed.groups.empty() && !typed.local)
    return {};
  return collect(chosen_inventory(call.options).value_or(Inventory()).hosts, &InventoryHost::name);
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
  try {
    history::Store(options.db, history::Access::kWrite).update_alerts(report);
  } catch (const std::runtime_error& error) {
    warn(std::string("the alerts could not be remembered: ") + error.what());
  }
}

void print_check(Invocation& call, const history::Store& store, const Checked& checked, bool all,
                 const std::string& preface) {
  const v1::CheckReport& report = checked.report;
  switch (call.format) {
    case Format::kJson:
      return call.out.write(to_json(report));
    case Format::kJunit:
      return call.out.write(render::junit(report));
    case Format::kCsv:
      return call.out.write(render::grid_csv(render::alert_grid(report)));
    case Format::kHtml:
      return call.out.write(page_of(call, store, checked));
    default:
      const std::size_t most =
          all ? std::numeric_limits<std::size_t>::max() : render::kBriefEntries;
      call.out.write(document_in_format(call, render::check_summary(report, most, preface)));
  }
}

}  // namespace clbench::cli
