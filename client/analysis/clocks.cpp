// Dates that cannot be right.
#include "client/analysis/rules.h"
#include "common/model/results.h"

namespace clbench::analysis {

std::optional<Concern> find_wrong_clocks(const history::Evidence& evidence,
                                         std::span<const history::HostRecord* const> hosts) {
  std::optional<Concern> concern;
  for (const history::HostRecord* host : hosts) {
    if (!host->wrong_date && !evidence.mostly_future) continue;
    const v1::Subject subject = subject_of(host->host.name());
    if (concern) {
      *concern->alert.add_affected() = subject;
    } else if (host->wrong_date && !evidence.mostly_future) {
      concern = make_concern(kFinding, subject, host->wrong_date->placed,
                             reason::WrongClock{*host->wrong_date}, kWrongClock);
    } else {
      concern = make_concern(kFinding, subject, host->last_seen,
                             reason::HistoryAhead{evidence.future_runs}, kWrongClock);
    }
  }
  return concern;
}

}  // namespace clbench::analysis
