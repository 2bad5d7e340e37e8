#include "common/os/environment.h"

#include <cstdlib>

namespace clbench::os {

std::optional<std::string> find_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

}  // namespace clbench::os
