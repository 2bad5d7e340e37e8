// Store::record and Store::import.
#include <algorithm>

#include "client/history/alert_state.h"
#include "client/history/descriptions.h"
#include "client/history/digest.h"
#include "client/history/filing.h"
#include "client/history/hosts.h"
#include "client/history/locked_database.h"
#include "client/history/reader.h"
#include "common/model/results.h"
#include "common/model/time.h"

namespace clbench::history {
namespace {

bool has_failure(const v1::Host& host) {
  return is_failure(host.status()) || !host.driver_faults().empty() ||
         std::ranges::any_of(host.devices(), is_failure, &v1::Device::status);
}

// Adds visits inside one transaction, and counts what was new.
class Writer {
 public:
  explicit Writer(Database& database) : database_(database), reader_(database) {}

  void add(const FiledVisit& visit) {
    const Time time = to_time(visit.run.started_at());
    const RowId run = add_run(visit, time);
    const RowId host = add_host(visit.host, time);
    std::map<std::string, RowId> devices;
    for (const v1::Device& device : visit.host.devices()) {
      devices[device.id()] = add_device(host, device, time);
    }
    std::int64_t added = 0;
    bool failed = false;
    for (const FiledResult& result : visit.results) {
      if (!add_result(run, devices.at(result.device_id), result)) continue;
      ++added;
      failed = failed || is_failure(result.status);
    }
    add_visit(run, host, visit, added, failed);
    if (change_.hosts() + change_.results() > 0) begin_new_round(database_);
  }

  const v1::HistoryChange& change() const { return change_; }

 private:
  RowId add_run(const FiledVisit& visit, Time time) {
    const std::string header = sealed(visit.run);
    const bool implied = visit.scope == kImplied;
    const auto id = database_.integer("SELECT id FROM runs WHERE name = ?", visit.run.run_id());
    if (!id) {
      change_.set_runs(change_.runs() + 1);
      return database_.insert(
          "INSERT INTO runs (name, started_at, implied, remeasure, header) VALUES (?, ?, ?, ?, ?)",
          visit.run.run_id(), time, implied, visit.remeasure, Blob{header});
    }
    // Whatever the order of the imports, a run's own report counts, and of several the earliest.
    database_.change(
        "UPDATE runs SET implied = ?1, started_at = ?2, header = ?3 "
        "WHERE id = ?4 AND (?1, ?2) < (implied, started_at)",
        implied, time, Blob{header}, *id);
    return *id;
  }

  RowId add_host(const v1::Host& host, Time time) {
    // A later report under a former name is from another host.
    auto id = database_.integer(
        "SELECT host FROM former_names WHERE name = ? AND until > ? ORDER BY until", host.name(),
        time);
    if (!id) id = find_host(database_, host.name());
    if (id) return *id;
    // A host that does not answer cannot give its name, so it may come under its address.
    if (host.devices().empty() && !host.address().empty() &&
        host.address().starts_with(host.name())) {
      const auto known = database_.integer(
          "SELECT id FROM hosts WHERE address = ? ORDER BY id DESC", host.address());
      if (known) return *known;
    }
    return database_.insert("INSERT INTO hosts (name, address) VALUES (?, ?)", host.name(),
                            host.address());
  }

  RowId add_device(RowId host, const v1::Device& device, Time time) {
    const std::string description = sealed(device);
    const auto id =
        database_.integer("SELECT id FROM devices WHERE host = ? AND name = ?", host, device.id());
    if (!id) {
      return database_.insert(
          "INSERT INTO devices (host, name, first_seen, last_seen, description) "
          "VALUES (?1, ?2, ?3, ?3, ?4)",
          host, device.id(), time, Blob{description});
    }
    database_.change("UPDATE devices SET first_seen = ?1 WHERE id = ?2 AND first_seen > ?1", time,
                     *id);
    database_.change(
        "UPDATE devices SET last_seen = ?1, description = ?2 WHERE id = ?3 AND last_seen < ?1",
        time, Blob{description}, *id);
    return *id;
  }

  RowId add_shape(const std::string& content) {
    const auto key = static_cast<std::int64_t>(digest(content));
    const auto id = database_.integer("SELECT id FROM shapes WHERE digest = ? AND content = ?", key,
                                      Blob{content});
    if (id) return *id;
    return database_.insert("INSERT INTO shapes (digest, content) VALUES (?, ?)", key,
                            Blob{content});
  }

  // The status tells the real result from the failed one that stood in for it in a saved report.
  bool mend(RowId id, const FiledResult& result) {
    if (if_intact([&] { return reader_.whole_result(id); })) return false;
    if (!database_.integer("SELECT 1 FROM results WHERE id = ? AND status = ?", id, result.status))
      return false;
    const RowId layout = add_shape(result.packed.layout);
    const RowId conditions = add_shape(result.conditions);
    database_.change("UPDATE results SET layout = ?, conditions = ?, figures = ? WHERE id = ?",
                     layout, conditions, Blob{result.packed.figures}, id);
    database_.change("REPLACE INTO details VALUES (?, ?, ?)", id, Blob{result.packed.intervals},
                     Blob{result.packed.rest});
    return true;
  }

  bool add_result(RowId run, RowId device, const FiledResult& result) {
    if (const auto id =
            database_.integer("SELECT id FROM results "
                              "WHERE run = ? AND device = ? AND benchmark = ? AND measured_at = ?",
                              run, device, result.benchmark, result.measured_at)) {
      if (mend(*id, result)) {
        change_.set_results(change_.results() + 1);
      } else {
        change_.set_kept_results(change_.kept_results() + 1);
      }
      return false;
    }
    const RowId layout = add_shape(result.packed.layout);
    const RowId conditions = add_shape(result.conditions);
    const RowId id = database_.insert(
        "INSERT INTO results (run, device, benchmark, time, measured_at, profile, method, status, "
        "flags, layout, conditions, figures) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run, device, result.benchmark, result.time, result.measured_at, result.profile,
        result.method, result.status, result.flags, layout, conditions,
        Blob{result.packed.figures});
    database_.insert("INSERT INTO details (id, intervals, rest) VALUES (?, ?, ?)", id,
                     Blob{result.packed.intervals}, Blob{result.packed.rest});
    change_.set_results(change_.results() + 1);
    return true;
  }

  void add_visit(RowId run, RowId host, const FiledVisit& visit, std::int64_t added, bool failed) {
    const Time time = to_time(visit.run.started_at());
    Rows stored = database_.query(
        "SELECT scope, description, time, position FROM visits WHERE run = ? AND host = ?", run,
        host);
    if (!stored.next()) {
      change_.set_hosts(change_.hosts() + 1);
      database_.insert(
          "INSERT INTO visits (run, host, time, position, scope, selectors, failed, devices, "
          "results, description) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          run, host, time, visit.position, visit.scope, visit.selectors,
          failed || has_failure(visit.host), visit.host.devices_size(), added,
          Blob{sealed(visit.host)});
      database_.change("UPDATE hosts SET address = ?1 WHERE id = ?2 AND address != ?1",
                       visit.host.address(), host);
      return;
    }
    const auto old = visit_description(database_, run, host, stored.bytes(1));
    const bool takes_over = stored.integer(0) == kImplied && visit.scope != kImplied;
    // The agent finished the run after the client had lost it, and `latest` fetched the results.
    const bool found_again = old.status() == v1::STATUS_UNREACHABLE && added > 0;
    const v1::Host merged =
        takes_over || found_again ? with_devices(visit.host, old) : with_devices(old, visit.host);
    if (!takes_over && added == 0 && merged.devices_size() == old.devices_size()) return;
    database_.change(
        "UPDATE visits SET failed = (failed AND NOT ?) OR ?, devices = ?, results = results + ?, "
        "description = ?, scope = ?, time = ?, position = ? WHERE run = ? AND host = ?",
        found_again, failed || has_failure(merged), merged.devices_size(), added,
        Blob{sealed(merged)}, takes_over ? visit.scope : stored.integer(0),
        takes_over ? time : stored.time(2),
        takes_over ? static_cast<std::int64_t>(visit.position) : stored.integer(3), run, host);
  }

  static v1::Host with_devices(v1::Host host, const v1::Host& more) {
    for (const v1::Device& device : more.devices()) {
      if (std::ranges::count(host.devices(), device.id(), &v1::Device::id) == 0) {
        *host.add_devices() = device;
      }
    }
    return host;
  }

  Database& database_;
  Reader reader_;
  v1::HistoryChange change_;
};

}  // namespace

void Store::record(const v1::Report& run, const v1::Host& host, const Recording& recording) {
  const FiledVisit visit = file_host(run, host, recording, std::chrono::system_clock::now());
  LockedDatabase locked(*this, Access::kWrite);
  Writer(*locked).add(visit);
  locked.commit();
}

v1::HistoryChange Store::import(const v1::Report& report) {
  const std::vector<FiledVisit> visits = file_report(report);
  LockedDatabase locked(*this, Access::kWrite);
  Writer writer(*locked);
  for (const FiledVisit& visit : visits) writer.add(visit);
  locked.commit();
  return writer.change();
}

}  // namespace clbench::history
