#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clbench {

// A whole file, pipe or device. Throws UsageError if it is unreadable or longer than `limit`.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit);

// Replaces `path` so that a crash leaves either the old or the new content.
// Throws std::system_error.
void replace_file(const std::filesystem::path& path, std::string_view content,
                  unsigned mode = 0644);

// Where configuration is looked for, first match wins: $XDG_CONFIG_HOME/clbench, then /etc/clbench.
std::vector<std::filesystem::path> config_folders();

// $XDG_STATE_HOME/clbench.
std::filesystem::path state_folder();

// The folder that holds the running program, where its sibling programs are too.
std::filesystem::path program_folder();

std::string host_name();

}  // namespace clbench
