#include "client/cli/saved_reports.h"

#include <set>
#include <utility>

#include "client/cli/report_file.h"
#include "client/cli/results.h"
#include "client/history/store.h"
#include "client/inventory/inventory.h"
#include "client/render/columns.h"
#include "common/model/results.h"
#include "common/os/system.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::cli {
namespace {

using TakeHost = std::function<void(v1::Host&)>;

v1::Report find_report(const Invocation& call, const std::string& name, const TakeHost& take) {
  std::error_code ignored;
  const bool like_path =
      name == "-" || name.ends_with(".json") || name.find('/') != std::string::npos;
  const bool exists =
      std::filesystem::exists(name, ignored) && !std::filesystem::is_directory(name, ignored);
  if (like_path || exists) return read_report_file(name, take);
  const history::Store store(call.options.db, history::Access::kRead);
  auto report = store.run_by_host(store.resolve(name), take);
  if (!report) throw UsageError("run " + name + " is no longer in the history");
  return std::move(*report);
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

// Gives the chosen hosts, with their chosen devices, to `take`, and returns the rest of the report.
v1::Report read_chosen(const Invocation& call, const std::string& name, const TakeHost& take) {
  const std::set<std::string> hosts = chosen_hosts(call);
  const std::vector<std::string>& selectors = call.typed.devices;
  std::vector<std::string> present;
  bool any_host = hosts.empty();
  bool any_device = selectors.empty();
  v1::Report report = find_report(call, name, [&](v1::Host& host) {
    present.push_back(host.name());
    if (!hosts.empty() && !hosts.contains(to_lower(host.name())) && !hosts.contains(host.address()))
      return;
    keep_if(*host.mutable_devices(), std::bind_front(is_selected, selectors));
    any_host = true;
    any_device = any_device || !host.devices().empty();
    take(host);
  });
  if (!any_host) {
    throw UsageError(name +
                     " has none of the chosen hosts. It has: " + render::fold_names(present));
  }
  if (!any_device) {
    throw UsageError("no device in " + name + " matches '" + join(selectors, "' or '") + "'");
  }
  return report;
}

// Serialized, a host takes less room than its JSON, and a small part of what it takes unpacked. So
// a report costs little until it is known to be good.
struct PackedReport {
  explicit PackedReport(const std::function<v1::Report(const TakeHost&)>& read)
      : rest(read([&](const v1::Host& host) { hosts.push_back(host.SerializeAsString()); })) {}

  v1::Report unpacked() && {
    for (std::string& host : hosts) rest.add_hosts()->ParseFromString(std::exchange(host, {}));
    return std::move(rest);
  }

  std::vector<std::string> hosts;
  v1::Report rest;
};

}  // namespace

v1::Report read_report(const std::string& name) {
  return PackedReport([&](const TakeHost& take) { return read_report_file(name, take); })
      .unpacked();
}

v1::Report load_report(const Invocation& call, const std::string& name) {
  return PackedReport([&](const TakeHost& take) { return read_chosen(call, name, take); })
      .unpacked();
}

void show_report(Invocation& call, const std::string& name, bool all_rows) {
  if (call.format != Format::kJson) return print_results(call, load_report(call, name), all_rows);
  const PackedReport report([&](const TakeHost& take) { return read_chosen(call, name, take); });
  v1::Host host;
  print_json(call, report.rest, report.hosts.size(), [&](std::size_t index) -> const v1::Host& {
    host.ParseFromString(report.hosts[index]);
    return host;
  });
}

}  // namespace clbench::cli
