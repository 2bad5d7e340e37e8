#pragma once

#include <optional>
#include <string>

namespace clbench::os {

// Unlike variable(), tells one that is empty from one that is not set.
std::optional<std::string> find_variable(const std::string& name);

}  // namespace clbench::os
