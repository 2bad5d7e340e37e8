// The private agent of local mode.
#pragma once

#include <filesystem>
#include <string>

#include "common/address/address.h"
#include "common/os/process.h"

namespace clbench::fleet {

// Listens on a Unix socket that only this user can reach. It ends when its standard input closes,
// and its socket has no name once it listens, so neither outlives this process, however that ends.
class LocalAgent {
 public:
  LocalAgent() = default;
  LocalAgent(const LocalAgent&) = delete;
  LocalAgent& operator=(const LocalAgent&) = delete;
  ~LocalAgent();

  // Returns once the agent listens. Throws std::runtime_error, with what the agent said.
  Address start(const std::filesystem::path& program, const std::string& name);

 private:
  std::filesystem::path folder_;
  os::Descriptor folder_lock_;
  os::Descriptor socket_;
  os::ProcessId pid_ = 0;
  os::Descriptor input_;
  os::Descriptor output_;
};

}  // namespace clbench::fleet
