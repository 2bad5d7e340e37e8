#pragma once

#include <google/protobuf/message_lite.h>

#include <string>

namespace clbench {

// Equal messages give equal bytes.
std::string serialize(const google::protobuf::MessageLite& message);

}  // namespace clbench
