// The agent's log, on standard error.
#pragma once

#include <string_view>

namespace clbench::agent {

// `quiet` is for a client's private agent, whose results already say all that the log would.
void start_log(bool quiet);

void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace clbench::agent
