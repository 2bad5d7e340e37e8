// `--notify`, as `check` and `nightly` share it.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/alert.pb.h"
#include "client/cli/invocation.h"
#include "client/notify/target.h"

namespace clbench::cli {

inline constexpr const char* kNotifyHelp =
    "Send new and resolved alerts to https://WEBHOOK, mailto:ADDRESS or exec:PATH; repeatable";

// Those that were typed, or else client.toml's. Throws UsageError.
std::vector<notify::Target> notify_targets(const Options& options,
                                           const std::vector<std::string>& typed);

// Call after remember_alerts(). A failure is only a warning.
void send_news(const Options& options, const std::vector<notify::Target>& targets,
               const v1::CheckReport& report);

}  // namespace clbench::cli
