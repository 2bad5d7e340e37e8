#include "server/host/system.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>

#include "proto/support/errors.h"
#include "proto/support/files.h"
#include "proto/support/text.h"
#include "proto/support/units.h"

namespace clbench::host {
namespace {

constexpr std::array kLibraryFolders = {"usr/lib/x86_64-linux-gnu",
                                        "usr/lib/aarch64-linux-gnu",
                                        "usr/lib64",
                                        "usr/lib",
                                        "usr/local/nvidia/lib64",
                                        "usr/local/nvidia/lib",
                                        "usr/lib/x86_64-linux-gnu/nvidia/current",
                                        "usr/lib/x86_64-linux-gnu/intel-opencl",
                                        "usr/lib64/intel-opencl",
                                        "usr/local/lib/intel-opencl",
                                        "opt/rocm/lib",
                                        "opt/rocm/opencl/lib",
                                        "opt/amdgpu-pro/lib/x86_64-linux-gnu",
                                        "opt/amdgpu-pro/lib64",
                                        "opt/intel/oneapi/compiler/latest/lib"};

std::string read_or_nothing(const fs::path& file, std::uint64_t limit) {
  try {
    return read_file(file, limit);
  } catch (const UsageError&) {
    return "";
  }
}

// Drivers often install a 32-bit twin under the same name.
bool is_native_library(const fs::path& file) {
  std::array<char, EI_CLASS + 1> start{};
  std::ifstream(file, std::ios::binary).read(start.data(), start.size());
  return std::string_view(start.data(), SELFMAG) == ELFMAG &&
         start.back() == (sizeof(void*) == 8 ? ELFCLASS64 : ELFCLASS32);
}

// Every version of the cache's format holds the paths as zero-terminated strings.
void add_cached(const fs::path& root, const std::string& name, std::vector<fs::path>& candidates) {
  const std::string cache = read_or_nothing(root / "etc/ld.so.cache", 16 * kMiB);
  const std::string ending = "/" + name + '\0';
  for (std::size_t at = cache.find(ending); at != std::string::npos;
       at = cache.find(ending, at + 1)) {
    const fs::path path = cache.c_str() + (cache.rfind('\0', at) + 1);
    candidates.push_back(root / path.relative_path());
  }
}

}  // namespace

std::string read_text(const fs::path& file) {
  return std::string(trim(read_or_nothing(file, 64 * kKiB)));
}

std::optional<double> read_number(const fs::path& file) {
  const std::string text = read_text(file);
  double number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc()) return std::nullopt;
  return number;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<fs::path> find_library(const fs::path& root, std::string_view library_path,
                                     const std::string& name) {
  std::vector<fs::path> candidates;
  for (const std::string& folder : split(library_path, ':')) {
    if (!folder.empty()) candidates.push_back(fs::path(folder) / name);
  }
  add_cached(root, name, candidates);
  for (const char* folder : kLibraryFolders) candidates.push_back(root / folder / name);
  const auto found = std::ranges::find_if(candidates, is_native_library);
  if (found == candidates.end()) return std::nullopt;
  return *found;
}

}  // namespace clbench::host
