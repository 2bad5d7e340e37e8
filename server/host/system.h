// Reading the host's own files. Every function takes the folder that stands for /, so that a
// container can point at its host's files and a test at made-up ones.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clbench::host {

namespace fs = std::filesystem;

// A small file without the white space around it; empty if it is unreadable.
std::string read_text(const fs::path& file);

// The decimal number that a file starts with, as in "16.0 GT/s PCIe".
std::optional<double> read_number(const fs::path& file);

// A folder's entries in order; none if it is unreadable.
std::vector<fs::path> list_folder(const fs::path& folder);

// Like std::filesystem::exists, but false where that would throw.
bool is_present(const fs::path& path);

// An environment variable; empty if it is not set.
std::string variable(const char* name);

// Where a shared library is, without loading it. Looks in `library_path` (as in LD_LIBRARY_PATH),
// the dynamic linker's cache, and the folders that distributions and vendors use.
std::optional<fs::path> find_library(const fs::path& root, std::string_view library_path,
                                     const std::string& name);

}  // namespace clbench::host
