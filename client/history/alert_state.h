// What the history remembers of alerts.
//
// A check reads `open_alerts` and writes `next_alerts`, which take effect only when new results
// arrive. So its answer never depends on whether it has been given before.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/alert.pb.h"
#include "client/history/database.h"

namespace clbench::history {

// As the last check left them.
std::vector<v1::Alert> read_open_alerts(Database& database);
// As the last check before the newest results left them, and whether there was such a check.
std::vector<v1::Alert> read_earlier_alerts(Database& database);
bool was_checked_earlier(Database& database);
std::vector<v1::Acceptance> read_acceptances(Database& database);

// Call when the results change.
void begin_new_round(Database& database);

void rename_in_alerts(Database& database, const std::string& host, const std::string& new_name);
// Forgets the open alerts that are about no other host.
void drop_alerts_of(Database& database, const std::string& host);

}  // namespace clbench::history
