// An agent's messages are foreign input, whatever that agent claims to have done with them.
#pragma once

#include <optional>
#include <string>

#include "client/fleet/failure.h"

namespace clbench::fleet {

// Parses `bytes`, passes every string through clean_text(), and turns a measurement that is
// infinite or not a number into a failed one. On failure `message` is left empty.
std::optional<Failure> parse_and_clean(const std::string& bytes,
                                       google::protobuf::Message& message);

}  // namespace clbench::fleet
