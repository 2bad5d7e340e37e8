#include "client/history/alert_state.h"

#include <algorithm>

#include "client/history/locked_database.h"
#include "client/history/packing.h"
#include "client/history/reader.h"

namespace clbench::history {
namespace {

// The rows hold a content and an id.
template <typename Message>
std::vector<Message> read_messages(Database& database, std::string_view sql, const char* kind) {
  std::vector<Message> messages;
  for (Rows row = database.query(sql); row.next();) {
    if (auto message = unsealed<Message>(row.bytes(0))) {
      messages.push_back(std::move(*message));
    } else {
      report_damage(database, kind + (" " + row.text(1)) + " is forgotten");
    }
  }
  return messages;
}

// An alert that still holds is found again, so nothing is gained by keeping its remains.
void drop_damaged_alerts(Database& database) {
  for (const std::string table : {"open_alerts", "next_alerts"}) {
    std::vector<std::string> ids;
    for (Rows row = database.query("SELECT id, content FROM " + table); row.next();) {
      if (!unsealed<v1::Alert>(row.bytes(1))) ids.push_back(row.text(0));
    }
    for (const std::string& id : ids) database.change("DELETE FROM " + table + " WHERE id = ?", id);
  }
}

void rename_in(v1::Alert& alert, const std::string& host, const std::string& new_name) {
  if (alert.host() == host) alert.set_host(new_name);
  for (v1::Subject& subject : *alert.mutable_affected()) {
    if (subject.host() == host) subject.set_host(new_name);
  }
}

}  // namespace

std::vector<v1::Alert> read_open_alerts(Database& database) {
  return read_messages<v1::Alert>(
      database,
      "SELECT content, id FROM open_alerts WHERE id NOT IN (SELECT id FROM next_alerts) "
      "UNION ALL SELECT content, id FROM next_alerts WHERE open ORDER BY id",
      "the open alert");
}

std::vector<v1::Alert> read_earlier_alerts(Database& database) {
  return read_messages<v1::Alert>(database, "SELECT content, id FROM open_alerts ORDER BY id",
                                  "the open alert");
}

bool was_checked_earlier(Database& database) {
  return database.integer("SELECT 1 FROM checks WHERE earlier").has_value();
}

std::vector<v1::Acceptance> read_acceptances(Database& database) {
  return read_messages<v1::Acceptance>(
      database, "SELECT content, id FROM acceptances ORDER BY rowid", "the acceptance of alert");
}

void begin_new_round(Database& database) {
  if (!database.integer("SELECT 1 FROM checks WHERE NOT earlier")) return;
  database.execute(
      "DELETE FROM open_alerts WHERE id IN (SELECT id FROM next_alerts);"
      "INSERT INTO open_alerts SELECT id, content FROM next_alerts WHERE open;"
      "DELETE FROM next_alerts;"
      "DELETE FROM checks;"
      "INSERT INTO checks VALUES (1)");
}

void rename_in_alerts(Database& database, const std::string& host, const std::string& new_name) {
  // An id that was made from the old name must be handed on, as it cannot be made again.
  begin_new_round(database);
  for (v1::Alert& alert : read_earlier_alerts(database)) {
    rename_in(alert, host, new_name);
    database.change("REPLACE INTO open_alerts VALUES (?, ?)", alert.id(), Blob{sealed(alert)});
  }
  for (v1::Acceptance& each : read_acceptances(database)) {
    rename_in(*each.mutable_alert(), host, new_name);
    database.change("UPDATE acceptances SET content = ? WHERE id = ?", Blob{sealed(each)},
                    each.alert().id());
  }
}

void drop_alerts_of(Database& database, const std::string& host) {
  for (const auto read : {read_open_alerts, read_earlier_alerts}) {
    for (const v1::Alert& alert : read(database)) {
      if (std::ranges::count(alert.affected(), host, &v1::Subject::host) < alert.affected_size())
        continue;
      database.change("DELETE FROM open_alerts WHERE id = ?", alert.id());
      database.change("DELETE FROM next_alerts WHERE id = ?", alert.id());
    }
  }
}

void Store::accept(const v1::Alert& alert, Time now) {
  v1::Acceptance acceptance;
  *acceptance.mutable_alert() = alert;
  *acceptance.mutable_accepted_at() = to_timestamp(now);
  LockedDatabase locked(*this, Access::kWrite);
  if (const auto newest = Reader(*locked, now).newest_run())
    *acceptance.mutable_as_of() = to_timestamp(newest->second);
  locked->change("REPLACE INTO acceptances VALUES (?, ?)", alert.id(), Blob{sealed(acceptance)});
  locked.commit();
}

std::vector<v1::Alert> Store::open_alerts() const {
  return read_open_alerts(*LockedDatabase(*this, Access::kRead));
}

void Store::update_alerts(const v1::CheckReport& report) {
  LockedDatabase locked(*this, Access::kWrite);
  drop_damaged_alerts(*locked);
  locked->change("INSERT OR IGNORE INTO checks VALUES (0)");
  for (const auto* alerts : {&report.resolved(), &report.alerts(), &report.muted()}) {
    for (const v1::Alert& alert : *alerts) {
      locked->change(
          "INSERT INTO next_alerts VALUES (?1, ?2, ?3) "
          "ON CONFLICT DO UPDATE SET open = ?2, content = ?3 WHERE (open, content) != (?2, ?3)",
          alert.id(), alerts != &report.resolved(), Blob{sealed(alert)});
    }
  }
  locked.commit();
}

}  // namespace clbench::history
