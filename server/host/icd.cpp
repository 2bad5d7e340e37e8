#include "server/host/icd.h"

#include <algorithm>
#include <array>
#include <set>

#include "proto/support/errors.h"
#include "proto/support/files.h"
#include "proto/support/text.h"
#include "proto/support/units.h"

namespace clbench::host {
namespace {

constexpr std::string_view kSystemFolder = "etc/OpenCL/vendors";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct KnownDriver {
  const char* library;
  const char* icd_file;
};

constexpr std::array<KnownDriver, 6> kKnownDrivers = {{{"libnvidia-opencl.so.1", "nvidia.icd"},
                                                       {"libamdocl64.so", "amdocl64.icd"},
                                                       {"libigdrcl.so", "intel.icd"},
                                                       {"libintelocl.so", "intel64.icd"},
                                                       {"libpocl.so.2", "pocl.icd"},
                                                       {"libRusticlOpenCL.so.1", "rusticl.icd"}}};

// "libpocl" for "/usr/lib/libpocl.so.2.10.0".
std::string stem_of(const std::string& library) {
  const std::string name = fs::path(library).filename();
  return name.substr(0, name.find(".so"));
}

void read_icd_file(const fs::path& file, DriverSearch& search) {
  try {
    std::string text = read_file(file, 64 * kKiB);
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    for (const std::string& line : split(text, '\n')) {
      const std::string library(trim(line));
      if (library.empty() || library.starts_with('#')) continue;
      if (library != clean_text(library)) break;
      search.drivers.push_back({library, clean_text(file.string())});
      return;
    }
    throw UsageError(file.string() + " does not name a library");
  } catch (const UsageError& error) {
    search.bad_files.push_back({clean_text(file.string()), clean_text(error.what())});
  }
}

void read_icd_folder(const fs::path& folder, DriverSearch& search) {
  for (const fs::path& file : list_folder(folder)) {
    if (file.extension() == ".icd") read_icd_file(file, search);
  }
}

void follow_vendors(const SearchPlaces& places, DriverSearch& search) {
  const fs::path named = places.vendors;
  std::error_code ignored;
  if (fs::is_directory(named, ignored)) {
    read_icd_folder(named, search);
  } else if (named.extension() == ".icd") {
    // Like ocl-icd, look for a bare file name in the system's folder first.
    const fs::path in_system = places.root / kSystemFolder / named;
    read_icd_file(!named.has_parent_path() && is_present(in_system) ? in_system : named, search);
  } else if (is_present(named) || named.filename().string().find(".so") != std::string::npos) {
    search.drivers.push_back({places.vendors, "OCL_ICD_VENDORS"});
  } else {
    const std::string path = clean_text(places.vendors);
    search.bad_files.push_back({path, "OCL_ICD_VENDORS names " + path + ", which does not exist"});
  }
}

void add_unregistered(const SearchPlaces& places, DriverSearch& search) {
  for (const KnownDriver& known : kKnownDrivers) {
    const bool registered = std::ranges::any_of(search.drivers, [&](const Driver& driver) {
      return stem_of(driver.library) == stem_of(known.library);
    });
    if (registered) continue;
    if (const auto library = find_library(places.root, places.library_path, known.library)) {
      search.drivers.push_back({*library, "", fs::path("/") / kSystemFolder / known.icd_file});
    }
  }
}

// A library that two files name would show each of its devices twice.
void drop_repeated_and_ignored(const SearchPlaces& places, DriverSearch& search) {
  std::set<fs::path> seen;
  std::erase_if(search.drivers, [&](const Driver& driver) {
    fs::path file = driver.library;
    if (!file.has_parent_path()) {
      file = find_library(places.root, places.library_path, driver.library).value_or(file);
    }
    std::error_code error;
    const fs::path resolved = fs::canonical(file, error);
    if (!seen.insert(error ? file : resolved).second) return true;
    const bool ignored = std::ranges::any_of(places.ignored, [&](const std::string& part) {
      return driver.library.find(part) != std::string::npos;
    });
    if (ignored) search.ignored.push_back(clean_text(driver.library));
    return ignored;
  });
}

}  // namespace

SearchPlaces SearchPlaces::from_environment(const fs::path& root,
                                            std::vector<std::string> ignored) {
  return {root, variable("OCL_ICD_VENDORS"), variable("OCL_ICD_FILENAMES"),
          variable("LD_LIBRARY_PATH"), std::move(ignored)};
}

DriverSearch find_drivers(const SearchPlaces& places) {
  DriverSearch search;
  std::vector<std::string> redirections;
  std::error_code ignored;
  const bool names_system = fs::equivalent(places.vendors, places.root / kSystemFolder, ignored);
  if (!places.vendors.empty() && !names_system) {
    follow_vendors(places, search);
    redirections.push_back("OCL_ICD_VENDORS=" + places.vendors);
  }
  for (const std::string& library : split(places.filenames, ':')) {
    if (!library.empty()) search.drivers.push_back({library, "OCL_ICD_FILENAMES"});
  }
  if (!places.filenames.empty()) redirections.push_back("OCL_ICD_FILENAMES=" + places.filenames);
  if (redirections.empty() || names_system) {
    read_icd_folder(places.root / kSystemFolder, search);
    add_unregistered(places, search);
  } else {
    search.redirection = clean_text(join(redirections, " and "));
  }
  drop_repeated_and_ignored(places, search);
  return search;
}

std::string describe_unregistered(const Driver& driver) {
  return clean_text(driver.library) + " is installed without an ICD file; clbench uses it anyway";
}

}  // namespace clbench::host
