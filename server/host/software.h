// What a driver's vendor will ask about the host's software.
#pragma once

#include <map>
#include <string>

#include "common/os/files.h"

namespace clbench::host {

// Such as "Rocky Linux 8.10 (Green Obsidian)". Empty if the system under `root` does not say.
std::string distribution(const fs::path& root);

// This process's variables that steer the OpenCL loader or a driver.
std::map<std::string, std::string> opencl_environment();

}  // namespace clbench::host
