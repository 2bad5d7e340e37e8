// client.toml: defaults for the shared options.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "client/cli/invocation.h"

namespace clbench::cli {

// `file` names the text in messages, and relative paths start at its folder. Throws UsageError.
Options parse_config(std::string_view text, const std::filesystem::path& file);

// Fills what `given` leaves open. Naming hosts or an inventory replaces both defaults, and so does
// --tls-dir or --insecure.
Options with_defaults(Options given, const Options& defaults);

// Applies each folder's client.toml in turn, so that the first to set a key wins.
Options with_config(Options given, const std::vector<std::filesystem::path>& folders);

}  // namespace clbench::cli
