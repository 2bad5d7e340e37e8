#pragma once

#include <stdexcept>
#include <string>

namespace clbench::agent {

// A well-formed request that cannot be served. A malformed one is a UsageError.
class Refusal : public std::runtime_error {
 public:
  enum class Cause { kUnknownRun, kFull, kStopping };

  Refusal(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

inline constexpr const char* kStopping = "the agent is stopping";

}  // namespace clbench::agent
