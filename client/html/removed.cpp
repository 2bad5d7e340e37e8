#include "client/html/removed.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace clbench::html {
namespace {

constexpr const char* kRemoved = "its host no longer lists it";

std::optional<v1::Device> as_last_measured(const history::Store& store, history::Filter filter,
                                           const std::string& host, const std::string& id) {
  filter.hosts = {host};
  filter.devices = {id};
  const v1::SeriesList list = store.series(filter, {}, 1);
  std::optional<std::pair<Time, std::string>> last;
  for (const v1::Series& series : list.series()) {
    if (series.device_id() != id) continue;
    for (const v1::Point& point : series.points()) {
      const std::pair run(to_time(point.measured_at()), point.run_id());
      if (last < run) last = run;
    }
  }
  if (!last) return std::nullopt;
  const v1::Report then = store.run(last->second, filter).value_or(history::ReportPage()).report;
  for (const HostedDevice& each : devices_of(then)) {
    if (each.device->id() == id) return *each.device;
  }
  return std::nullopt;
}

}  // namespace

void add_removed_devices(const history::Store& store, const history::Filter& filter,
                         const v1::CheckReport& check, v1::Report& report) {
  std::map<std::string, std::set<std::string>> absent;
  for (const v1::Subject& subject : check.checked()) {
    if (!subject.device_id().empty()) absent[subject.host()].insert(subject.device_id());
  }
  for (const auto& [host, device] : devices_of(report)) absent[host->name()].erase(device->id());
  for (auto& [name, ids] : absent) {
    if (ids.empty()) continue;
    // A device may be absent only because the filter passes none of its results.
    v1::Report whole =
        store.latest({.hosts = {name}, .headline_only = true, .until = filter.until}).report;
    if (whole.hosts().empty()) continue;
    v1::Host& bare = *whole.mutable_hosts(0);
    for (const v1::Device& device : bare.devices()) ids.erase(device.id());
    bare.clear_devices();
    for (const std::string& id : ids) {
      std::optional<v1::Device> device = as_last_measured(store, filter, name, id);
      if (!device) continue;
      device->set_status(v1::STATUS_UNREACHABLE);
      device->set_error(kRemoved);
      auto& hosts = *report.mutable_hosts();
      const auto known = std::ranges::find(hosts, name, &v1::Host::name);
      v1::Host& host = known != hosts.end() ? *known : (*hosts.Add() = bare);
      *host.add_devices() = std::move(*device);
    }
  }
}

bool is_removed(const v1::Device& device) {
  return device.status() == v1::STATUS_UNREACHABLE && device.error() == kRemoved;
}

}  // namespace clbench::html
