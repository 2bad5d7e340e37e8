// What each target of `--notify` has been told, and what waits to be delivered to it.
#include <set>

#include "client/history/alert_state.h"
#include "client/history/locked_database.h"
#include "client/history/packing.h"

namespace clbench::history {

void Store::queue_news(const std::string& target, const v1::CheckReport& report) {
  LockedDatabase locked(*this, Access::kWrite);
  std::set<std::string> open;
  for (const v1::Alert& alert : read_open_alerts(*locked)) open.insert(alert.id());
  v1::Notice notice;
  for (const v1::Alert& alert : report.alerts()) {
    open.insert(alert.id());
    if (locked->change("INSERT OR IGNORE INTO told VALUES (?, ?, ?)", target, alert.id(),
                       Blob{serialize(alert)}) > 0) {
      (*notice.add_new_() = alert).set_new_(true);
    }
  }
  for (Rows row = locked->query("SELECT id, content FROM told WHERE target = ?", target);
       row.next();) {
    if (!open.contains(row.text(0)))
      (*notice.add_resolved() = parse<v1::Alert>(row.bytes(1))).set_new_(false);
  }
  for (const v1::Alert& alert : notice.resolved())
    locked->change("DELETE FROM told WHERE target = ? AND id = ?", target, alert.id());
  if (notice.new__size() + notice.resolved_size() > 0) {
    locked->insert("INSERT INTO outbox (target, content) VALUES (?, ?)", target,
                   Blob{serialize(notice)});
  }
  locked.commit();
}

std::vector<QueuedNotice> Store::outbox(const std::string& target) const {
  const LockedDatabase locked(*this, Access::kRead);
  std::vector<QueuedNotice> notices;
  for (Rows row =
           locked->query("SELECT id, content FROM outbox WHERE target = ? ORDER BY id", target);
       row.next();) {
    notices.push_back({row.integer(0), parse<v1::Notice>(row.bytes(1))});
  }
  return notices;
}

void Store::mark_delivered(const QueuedNotice& notice) {
  LockedDatabase locked(*this, Access::kWrite);
  locked->change("DELETE FROM outbox WHERE id = ?", notice.id);
  locked.commit();
}

}  // namespace clbench::history
