#pragma once

#include <optional>
#include <string>

#include "client/history/database.h"

namespace clbench::history {

// The host of exactly this name, or else the one that has it in another case.
std::optional<RowId> find_host(Database& database, const std::string& name);

}  // namespace clbench::history
