#include "client/cli/saved_reports.h"

#include <set>

#include "client/history/store.h"
#include "client/inventory/inventory.h"
#include "client/render/columns.h"
#include "common/model/findings.h"
#include "common/model/json.h"
#include "common/model/results.h"
#include "common/model/version.h"
#include "common/os/system.h"
#include "common/text/errors.h"
#include "common/text/text.h"
#include "common/text/units.h"

namespace clbench::cli {
namespace {

// A default run of 1,000 devices, indented, takes about a third of this.
constexpr std::uint64_t kMaxReportBytes = kGiB;

v1::Report find_report(const Invocation& call, const std::string& name) {
  std::error_code ignored;
  const bool like_path =
      name == "-" || name.ends_with(".json") || name.find('/') != std::string::npos;
  const bool exists =
      std::filesystem::exists(name, ignored) && !std::filesystem::is_directory(name, ignored);
  if (like_path || exists) return read_report(name);
  const history::Store store(call.options.db, history::Access::kRead);
  auto page = store.run(store.resolve(name));
  if (!page) throw UsageError("run " + name + " is no longer in the history");
  return std::move(page->report);
}

// Defaults from client.toml are left out: a report from elsewhere has other hosts.
std::set<std::string> chosen_hosts(const Invocation& call) {
  std::set<std::string> names;
  for (const std::string& list : call.typed.hosts) {
    for (const HostEntry& entry : parse_hosts(list)) names.insert(to_lower(entry.name));
  }
  if (names.empty() && !(call.typed.inventory.empty() && call.typed.groups.empty())) {
    if (call.options.inventory.empty()) throw UsageError("--group needs --inventory");
    for (const auto& host : load_inventory(call.options.inventory, call.options.groups).hosts) {
      names.insert(to_lower(host.name));
    }
  }
  if (call.typed.local) names.insert(to_lower(os::host_name()));
  return names;
}

}  // namespace

v1::Report read_report(const std::string& name) {
  const std::string text = os::read_file(name == "-" ? "/dev/stdin" : name, kMaxReportBytes);
  v1::Report report;
  about_option(name, [&] { from_json(text, report); });
  if (report.schema_version() == 0) {
    throw UsageError(name + " is not a report of `run --format json`: it has no schema_version");
  }
  if (report.schema_version() > kSchemaVersion) {
    throw UsageError(name + " has schema version " + std::to_string(report.schema_version()) +
                     ", which needs a newer clbench-client");
  }
  if (report.hosts().empty()) throw UsageError(name + " holds no hosts");
  for (v1::Host& host : *report.mutable_hosts()) fill_in_audiences(host);
  return report;
}

v1::Report load_report(const Invocation& call, const std::string& name) {
  v1::Report report = find_report(call, name);
  if (const std::set<std::string> hosts = chosen_hosts(call); !hosts.empty()) {
    std::vector<std::string> present = collect(report.hosts(), &v1::Host::name);
    keep_if(*report.mutable_hosts(), [&](const v1::Host& host) {
      return hosts.contains(to_lower(host.name())) || hosts.contains(host.address());
    });
    if (report.hosts().empty()) {
      throw UsageError(name +
                       " has none of the chosen hosts. It has: " + render::fold_names(present));
    }
  }
  const std::vector<std::string>& selectors = call.typed.devices;
  if (selectors.empty()) return report;
  for (v1::Host& host : *report.mutable_hosts()) {
    keep_if(*host.mutable_devices(), std::bind_front(is_selected, selectors));
  }
  if (devices_of(report).empty()) {
    throw UsageError("no device in " + name + " matches '" + join(selectors, "' or '") + "'");
  }
  return report;
}

}  // namespace clbench::cli
