// Listing, renaming and retiring hosts.
#include "client/history/hosts.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/history/alert_state.h"
#include "client/history/locked_database.h"
#include "client/history/reader.h"
#include "common/text/errors.h"
#include "common/text/text.h"

namespace clbench::history {
namespace {

HostRow known_host(Database& database, const std::string& name) {
  const std::vector<HostRow> hosts = Reader(database).hosts({});
  const auto host = std::ranges::find(hosts, find_host(database, name).value_or(0), &HostRow::id);
  if (host != hosts.end()) return *host;
  const auto guess = closest_word(name, collect(hosts, &HostRow::name));
  throw UsageError(clean_text(
      fmt::format("the history has no host '{}'; {}", name,
                  guess ? "did you mean '" + *guess + "'?" : "`hosts list` shows its hosts")));
}

// A run may have tried a name that had lapsed, or was not yet in use, beside the one that answered.
void merge_visits(Database& database, const HostRow& from, const HostRow& into) {
  for (const auto& [one, other] : {std::pair(from.id, into.id), std::pair(into.id, from.id)}) {
    database.change(
        "DELETE FROM visits WHERE host = ? AND devices = 0 "
        "AND run IN (SELECT run FROM visits WHERE host = ?)",
        one, other);
  }
  if (Rows both = database.query("SELECT name FROM runs JOIN visits ON run = id "
                                 "WHERE host IN (?, ?) GROUP BY run HAVING count(*) > 1",
                                 from.id, into.id);
      both.next()) {
    throw UsageError(clean_text(
        fmt::format("{} and {} are two hosts: run {} has devices of both. Nothing was changed",
                    from.name, into.name, both.text(0))));
  }
  database.change("UPDATE visits SET host = ? WHERE host = ?", into.id, from.id);
}

void merge_devices(Database& database, RowId from, RowId into) {
  std::vector<std::pair<RowId, RowId>> twins;
  for (Rows row = database.query("SELECT one.id, other.id FROM devices one JOIN devices other "
                                 "USING (name) WHERE one.host = ? AND other.host = ?",
                                 from, into);
       row.next();) {
    twins.emplace_back(row.integer(0), row.integer(1));
  }
  for (const auto& [one, other] : twins) {
    database.change("UPDATE results SET device = ? WHERE device = ?", other, one);
    database.change(
        "UPDATE devices SET (last_seen, description) = "
        "(SELECT last_seen, description FROM devices WHERE id IN (?1, ?2) ORDER BY last_seen DESC),"
        "first_seen = (SELECT min(first_seen) FROM devices WHERE id IN (?1, ?2)) WHERE id = ?2",
        one, other);
    database.change("DELETE FROM devices WHERE id = ?", one);
  }
  database.change("UPDATE devices SET host = ? WHERE host = ?", into, from);
}

}  // namespace

std::optional<RowId> find_host(Database& database, const std::string& name) {
  if (const auto id = database.integer("SELECT id FROM hosts WHERE name = ?", name)) return id;
  return database.integer("SELECT id FROM hosts WHERE name = ? COLLATE NOCASE", name);
}

v1::HostList Store::hosts(const Filter& filter) const {
  const LockedDatabase locked(*this, Access::kRead);
  Reader reader(*locked);
  v1::HostList list;
  for (const HostRow& host : reader.hosts(filter)) {
    v1::HostSummary& summary = *list.add_hosts();
    summary.set_name(host.name);
    if (const auto state = reader.host_state(host)) {
      const HostRecord& record = state->record;
      summary.set_address(record.host.address());
      summary.set_status(record.host.status());
      *summary.mutable_labels() = record.host.labels();
      *summary.mutable_last_seen() = to_timestamp(record.last_seen);
      summary.set_devices(static_cast<std::uint32_t>(
          std::ranges::count(record.devices, Time::max(), &DeviceRecord::absent_since)));
    }
    for (Rows row = locked->query("SELECT since FROM retired_hosts WHERE host = ?", host.id);
         row.next();) {
      *summary.mutable_retired_at() = to_timestamp(row.time(0));
    }
    for (Rows row =
             locked->query("SELECT name FROM former_names WHERE host = ? ORDER BY until", host.id);
         row.next();) {
      if (row.bytes(0) != host.name) summary.add_former_names(row.text(0));
    }
  }
  return list;
}

std::vector<std::string> Store::retired_hosts() const {
  std::vector<HostRow> hosts = Reader(*LockedDatabase(*this, Access::kRead)).hosts({});
  std::erase_if(hosts, std::not_fn(&HostRow::retired));
  return collect(hosts, &HostRow::name);
}

void Store::rename_host(const std::string& name, const std::string& new_name, Time now) {
  LockedDatabase locked(*this, Access::kWrite);
  const HostRow host = known_host(*locked, name);
  if (host.name == new_name) return;
  locked->change("INSERT INTO former_names VALUES (?, ?, ?)", host.name, host.id, now);
  if (find_host(*locked, new_name).value_or(host.id) != host.id) {
    const HostRow other = known_host(*locked, new_name);
    merge_visits(*locked, other, host);
    merge_devices(*locked, other.id, host.id);
    locked->change("UPDATE former_names SET host = ? WHERE host = ?", host.id, other.id);
    // The name lives on as it was, in service or not.
    locked->change("DELETE FROM retired_hosts WHERE host = ?", host.id);
    locked->change("UPDATE retired_hosts SET host = ? WHERE host = ?", host.id, other.id);
    locked->change("DELETE FROM hosts WHERE id = ?", other.id);
    rename_in_alerts(*locked, other.name, new_name);
  }
  locked->change("UPDATE hosts SET name = ? WHERE id = ?", new_name, host.id);
  rename_in_alerts(*locked, host.name, new_name);
  locked.commit();
}

bool Store::retire_host(const std::string& name, Time now) {
  LockedDatabase locked(*this, Access::kWrite);
  const HostRow host = known_host(*locked, name);
  locked->change("INSERT OR IGNORE INTO retired_hosts VALUES (?, ?)", host.id, now);
  drop_alerts_of(*locked, host.name);
  locked.commit();
  return !host.retired;
}

bool Store::restore_host(const std::string& name) {
  LockedDatabase locked(*this, Access::kWrite);
  const HostRow host = known_host(*locked, name);
  locked->change("DELETE FROM retired_hosts WHERE host = ?", host.id);
  locked.commit();
  return host.retired;
}

}  // namespace clbench::history
