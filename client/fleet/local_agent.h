// The private agent of local mode.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "proto/support/descriptor.h"
#include "proto/transport/address.h"

namespace clbench::fleet {

// Listens on a Unix socket in a folder that only this user can enter. It ends when its standard
// input closes, so it cannot outlive this process, however that ends.
class LocalAgent {
 public:
  LocalAgent() = default;
  LocalAgent(const LocalAgent&) = delete;
  LocalAgent& operator=(const LocalAgent&) = delete;
  ~LocalAgent();

  // Returns once the agent listens. Throws std::runtime_error, with what the agent said.
  Address start(const std::filesystem::path& program, const std::string& name);

 private:
  void spawn(const std::filesystem::path& program, const std::string& name, const Address& address);
  std::string last_words() const;

  std::filesystem::path folder_;
  pid_t pid_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor log_;
};

}  // namespace clbench::fleet
