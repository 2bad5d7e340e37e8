// Getting notices to their targets.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "client/history/store.h"
#include "client/notify/target.h"

namespace clbench::notify {

inline constexpr std::chrono::seconds kDeliveryLimit{30};

// Why it could not be delivered, or nothing. Never quotes a secret.
std::string deliver(const Target& target, const v1::Notice& notice, Seconds limit = kDeliveryLimit);

// Tells each target what it has not yet heard, beginning with what it missed earlier. What cannot
// be delivered stays in the history for the next call. Returns a sentence for each failure.
std::vector<std::string> send_news(history::Store& store, std::span<const Target> targets,
                                   const v1::CheckReport& report);

}  // namespace clbench::notify
