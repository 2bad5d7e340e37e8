#include "server/protocol/channel.h"

namespace clbench {

std::string frame(const google::protobuf::MessageLite& message) {
  const auto length = static_cast<FrameLength>(message.ByteSizeLong());
  std::string bytes(reinterpret_cast<const char*>(&length), sizeof length);
  message.AppendToString(&bytes);
  return bytes;
}

}  // namespace clbench
