// What each target of `--notify` has been told, and what waits to be delivered to it.
#include <set>

#include "client/history/alert_state.h"
#include "client/history/locked_database.h"
#include "client/history/packing.h"

namespace clbench::history {
namespace {

// The target is then told of all open alerts again, since the lost notice may have held any.
void drop_damaged_notices(Database& database, const std::string& target) {
  std::vector<RowId> lost;
  for (Rows row = database.query("SELECT id, content FROM outbox WHERE target = ?", target);
       row.next();) {
    if (!unsealed<v1::Notice>(row.bytes(1))) lost.push_back(row.integer(0));
  }
  if (lost.empty()) return;
  report_damage(database, "a notification that waited is lost, so the open alerts are sent again");
  for (const RowId id : lost) database.change("DELETE FROM outbox WHERE id = ?", id);
  for (const v1::Alert& alert : read_open_alerts(database))
    database.change("DELETE FROM told WHERE target = ? AND id = ?", target, alert.id());
}

}  // namespace

void Store::queue_news(const std::string& target, const v1::CheckReport& report) {
  LockedDatabase locked(*this, Access::kWrite);
  drop_damaged_notices(*locked, target);
  std::set<std::string> open;
  for (const v1::Alert& alert : read_open_alerts(*locked)) open.insert(alert.id());
  v1::Notice notice;
  for (const v1::Alert& alert : report.alerts()) {
    open.insert(alert.id());
    if (locked->change("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", target, alert.id(),
                       Blob{sealed(alert)}) > 0) {
      (*notice.add_new_() = alert).set_new_(true);
    }
  }
  std::vector<std::string> over;
  for (Rows row = locked->query("SELECT id, content FROM told WHERE target = ?", target);
       row.next();) {
    if (open.contains(row.text(0))) continue;
    over.push_back(row.text(0));
    if (const auto alert = unsealed<v1::Alert>(row.bytes(1))) {
      (*notice.add_resolved() = *alert).set_new_(false);
    } else {
      report_damage(*locked, "nobody is told that alert " + row.text(0) + " is resolved");
    }
  }
  for (const std::string& id : over)
    locked->change("DELETE FROM told WHERE target = ? AND id = ?", target, id);
  if (notice.new__size() + notice.resolved_size() > 0) {
    locked->insert("INSERT INTO outbox (target, content) VALUES (?, ?)", target,
                   Blob{sealed(notice)});
  }
  locked.commit();
}

std::vector<QueuedNotice> Store::outbox(const std::string& target) const {
  const LockedDatabase locked(*this, Access::kRead);
  std::vector<QueuedNotice> notices;
  for (Rows row =
           locked->query("SELECT id, content FROM outbox WHERE target = ? ORDER BY id", target);
       row.next();) {
    if (auto notice = unsealed<v1::Notice>(row.bytes(1)))
      notices.push_back({row.integer(0), std::move(*notice)});
  }
  return notices;
}

void Store::mark_delivered(const QueuedNotice& notice) {
  LockedDatabase locked(*this, Access::kWrite);
  locked->change("DELETE FROM outbox WHERE id = ?", notice.id);
  locked.commit();
}

}  // namespace clbench::history
