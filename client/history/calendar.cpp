#include "client/history/calendar.h"

#include <algorithm>

namespace clbench::history {

Calendar::Calendar(Database& database, Time now)
    : database_(database), horizon_(now + kClockSlack) {
  if (!database.integer("SELECT 1 FROM runs WHERE started_at > ?", horizon_)) return;
  const Time first(Time::duration(*database.integer("SELECT min(started_at) FROM runs")));
  Time newest = before(first, std::chrono::days(1));
  for (Rows run = database.query("SELECT id, started_at FROM runs ORDER BY id"); run.next();) {
    ++all_runs_;
    if (run.time(1) <= horizon_) {
      newest = std::max(newest, run.time(1));
    } else {
      places_[run.integer(0)] = newest += std::chrono::microseconds(1);
    }
  }
  future_runs_ = places_.size();
  if (first <= horizon_) return;
  places_.clear();
  horizon_ = Time::max();
}

Time Calendar::settle(RowId run, Time time) const {
  if (const auto place = places_.find(run); place != places_.end()) return place->second;
  if (time <= horizon_) return time;
  return Time(Time::duration(
      database_.integer("SELECT started_at FROM runs WHERE id = ?", run).value_or(0)));
}

}  // namespace clbench::history
