// Store::prune.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <span>

#include "client/history/alert_state.h"
#include "client/history/locked_database.h"
#include "client/history/reader.h"
#include "client/history/schema.h"
#include "common/model/time.h"
#include "common/os/in_place.h"

namespace clbench::history {
namespace {

// Room for the log of the deletions that follow.
constexpr std::int64_t kElbowRoom = 64 * kMiB;

struct Visit {
  RowId run = 0;
  RowId host = 0;

  auto operator<=>(const Visit&) const = default;
};

// Without the good nights before it, a lasting regression would pass for normal.
std::set<Visit> anchors_of_open_alerts(Database& database, std::vector<v1::Alert> alerts) {
  std::ranges::move(read_open_alerts(database), std::back_inserter(alerts));
  std::ranges::move(read_earlier_alerts(database), std::back_inserter(alerts));
  Reader reader(database);
  std::set<Visit> anchors;
  const auto spare = [&](const v1::Subject& subject, Time onset) {
    const auto host = database.integer("SELECT id FROM hosts WHERE name = ?", subject.host());
    for (const Card& card : reader.lineage(host.value_or(0))) {
      if (card.device.id() != subject.device_id() &&
          std::ranges::count(card.former_ids, subject.device_id()) == 0)
        continue;
      for (auto& [name, rows] : reader.results(card, {.benchmarks = {subject.benchmark()}})) {
        std::erase_if(rows,
                      [&](const auto& row) { return row.time >= onset || !row.comparable(); });
        for (const ResultRow& row : std::span(rows).last(std::min(rows.size(), kAnchorResults)))
          anchors.insert({row.run, host.value_or(0)});
      }
    }
  };
  for (const v1::Alert& alert : alerts) {
    if (!is_loss(alert)) continue;
    for (const v1::Subject& subject : alert.affected()) spare(subject, to_time(alert.first_seen()));
  }
  return anchors;
}

void delete_visit(Database& database, Visit visit) {
  database.change(
      "DELETE FROM details WHERE id IN (SELECT id FROM results WHERE run = ? "
      "AND device IN (SELECT id FROM devices WHERE host = ?))",
      visit.run, visit.host);
  database.change(
      "DELETE FROM results WHERE run = ? AND device IN (SELECT id FROM devices WHERE host = ?)",
      visit.run, visit.host);
  database.change("DELETE FROM visits WHERE run = ? AND host = ?", visit.run, visit.host);
}

void prune_run(Database& database, RowId run, const std::set<Visit>& anchors, bool dry_run,
               v1::HistoryChange& change) {
  const bool pinned = database.integer("SELECT pin FROM runs WHERE id = ?", run).value_or(0) != 0;
  std::vector<Visit> doomed;
  bool whole = true;
  for (Rows row = database.query("SELECT host, results FROM visits WHERE run = ?", run);
       row.next();) {
    const Visit visit{run, row.integer(0)};
    const auto results = static_cast<std::uint32_t>(row.integer(1));
    if (pinned || anchors.contains(visit)) {
      change.set_kept_results(change.kept_results() + results);
      whole = false;
    } else {
      change.set_hosts(change.hosts() + 1);
      change.set_results(change.results() + results);
      doomed.push_back(visit);
    }
  }
  if (whole) change.set_runs(change.runs() + 1);
  if (dry_run) return;
  for (const Visit visit : doomed) delete_visit(database, visit);
  if (whole) database.change("DELETE FROM runs WHERE id = ?", run);
  database.execute("PRAGMA incremental_vacuum");
}

void drop_orphans(Database& database) {
  database.execute(
      "DELETE FROM devices WHERE last_seen < "
      "  coalesce((SELECT min(time) FROM visits WHERE visits.host = devices.host), last_seen + 1)"
      "  AND NOT EXISTS (SELECT 1 FROM results WHERE device = devices.id);"
      "DELETE FROM hosts WHERE id NOT IN (SELECT host FROM visits UNION "
      "  SELECT host FROM retired_hosts);"
      "DELETE FROM former_names WHERE host NOT IN (SELECT id FROM hosts);"
      "PRAGMA incremental_vacuum");
}

// One transaction, which adds what it deletes to the count.
using Step = std::function<void(Database&, v1::HistoryChange&)>;

// Takes steps until there is room for a log, and returns those that remain. With no log on disk a
// crash could tear the file, so it is written to once only.
std::span<const Step> make_room(const std::filesystem::path& path, std::span<const Step> steps,
                                v1::HistoryChange& change) {
  Database database(path, Database::Mode::kCramped);
  stand_in_for_new_tables(database, schema_version(database));
  database.execute("PRAGMA cache_spill = OFF");
  Transaction transaction(database, Transaction::Kind::kWrite);
  for (; !steps.empty() && database.bytes_to_gain() < kElbowRoom; steps = steps.subspan(1))
    steps.front()(database, change);
  if (const std::int64_t gain = database.bytes_to_gain(); gain < 0) {
    throw StoreError(fmt::format("the disk of {} is full, and these runs take too little room to "
                                 "help: prune more of them, or free {} there",
                                 path.string(), format_size(-gain)),
                     /*out_of_space=*/true);
  }
  os::without_interruption([&] {
    transaction.commit();
    database.write_back();
  });
  return steps;
}

}  // namespace

v1::HistoryChange Store::prune(const PruneRule& rule) {
  std::vector<RowId> runs;
  std::set<Visit> anchors;
  {
    const LockedDatabase locked(*this, Access::kRead);
    anchors = anchors_of_open_alerts(*locked, rule.alerts);
    // A second measurement belongs to its night, and does not count as a run to keep.
    for (Rows row = locked->query(
             "SELECT id FROM runs WHERE started_at < ?1 AND (?2 = 0 OR (started_at, id) < "
             "(SELECT started_at, id FROM runs WHERE NOT remeasure "
             "ORDER BY started_at > ?3, started_at DESC, id DESC LIMIT 1 OFFSET ?2 - 1)) "
             "ORDER BY started_at",
             rule.before, rule.keep_runs, Reader(*locked).calendar().horizon());
         row.next();) {
      runs.push_back(row.integer(0));
    }
  }
  // A run at a time, so that a writer never waits long and the log stays small.
  std::vector<Step> steps;
  steps.reserve(runs.size() + 1);
  for (const RowId run : runs) {
    steps.emplace_back([&, run](Database& database, v1::HistoryChange& change) {
      prune_run(database, run, anchors, rule.dry_run, change);
    });
  }
  if (!runs.empty() && !rule.dry_run)
    steps.emplace_back([](Database& database, v1::HistoryChange&) { drop_orphans(database); });

  v1::HistoryChange change;
  for (std::span<const Step> left = steps; !left.empty();) {
    try {
      v1::HistoryChange after = change;
      LockedDatabase locked(*this, rule.dry_run ? Access::kRead : Access::kWrite);
      left.front()(*locked, after);
      locked.commit();
      change = std::move(after);
      left = left.subspan(1);
    } catch (const StoreError& error) {
      if (!error.out_of_space() || rule.dry_run || !os::overwrites_in_place(path_)) throw;
      const std::scoped_lock lock(mutex_);
      database_.reset();
      left = make_room(path_, left, change);
    }
  }
  return change;
}

}  // namespace clbench::history
