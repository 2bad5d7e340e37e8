// Puts what is dated in the future into its place in time.
#pragma once

#include <unordered_map>

#include "client/history/database.h"

namespace clbench::history {

// Clocks that differ by less are both taken to be right.
inline constexpr std::chrono::minutes kClockSlack{15};

// Nothing stored is changed, since the wrong clock may be the reader's own.
class Calendar {
 public:
  Calendar(Database& database, Time now);

  // Later dates are not believed. If every run is later, there is nothing better to go by.
  Time horizon() const { return horizon_; }
  // A time within the run. A run past the horizon comes right after those stored before it.
  Time settle(RowId run, Time time) const;
  bool is_misdated(RowId run) const { return places_.contains(run); }

  std::size_t future_runs() const { return future_runs_; }
  bool mostly_future() const { return 2 * future_runs_ > all_runs_; }

 private:
  Database& database_;
  Time horizon_;
  std::unordered_map<RowId, Time> places_;
  std::size_t future_runs_ = 0;
  std::size_t all_runs_ = 0;
};

}  // namespace clbench::history
