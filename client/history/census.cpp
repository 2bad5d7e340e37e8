#include "client/history/census.h"

#include "client/history/locked_database.h"
#include "client/history/reader.h"

namespace clbench::history {

std::vector<RemovedDevice> removed_devices(const Store& store, const Filter& filter) {
  const LockedDatabase locked(store, Access::kRead);
  Reader reader(*locked);
  std::vector<RemovedDevice> removed;
  for (const HostRow& host : reader.hosts(filter)) {
    if (host.retired) continue;
    const auto state = reader.host_state(host, filter.until.value_or(Time::max()));
    if (!state) continue;
    for (const DeviceRecord& record : state->record.devices) {
      if (record.absent_since == Time::max()) continue;
      removed.push_back({host.name, record.device.id(), record.absent_since - Time::duration(1)});
    }
  }
  return removed;
}

std::vector<std::string> host_names(const Store& store) {
  const LockedDatabase locked(store, Access::kRead);
  return collect(Reader(*locked).hosts({}), &HostRow::name);
}

std::vector<v1::Device> known_devices(const Store& store) {
  const LockedDatabase locked(store, Access::kRead);
  Reader reader(*locked);
  std::vector<v1::Device> devices;
  for (const HostRow& host : reader.hosts({})) {
    for (Card& card : reader.lineage(host.id)) devices.push_back(std::move(card.device));
  }
  return devices;
}

FigureNames figure_names(const Store& store) {
  const LockedDatabase locked(store, Access::kRead);
  Reader reader(*locked);
  FigureNames names;
  for (Rows row = locked->query("SELECT DISTINCT benchmark, layout FROM results"); row.next();) {
    names.benchmarks.insert(row.text(0));
    for (const Column& column : *reader.layout(row.integer(1))) {
      names.metrics.insert(column.metric);
      for (const auto& [name, value] : column.labels) names.labels[name].insert(value);
    }
  }
  return names;
}

}  // namespace clbench::history
