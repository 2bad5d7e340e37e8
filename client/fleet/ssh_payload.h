// The files that an ssh:// host needs a copy of.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/transport/digest.h"

namespace clbench::fleet {

struct PayloadFile {
  // Such as "bin/clbench-agent".
  std::string path;
  std::string content;
  std::string sha256;
};

struct Payload {
  // Differs whenever a file's path or content does.
  std::string id;
  std::vector<PayloadFile> files;
};

// The agent and the worker beside this program, and the libraries that a tarball bundles for them.
// Throws std::runtime_error.
Payload read_own_payload();

}  // namespace clbench::fleet
