// How an agent talks to a worker.
//
// Descriptors 1 and 2 belong to the driver, which may print anything there. The protocol has its
// own: requests, events, and a page of shared memory that names the OpenCL call in progress, which
// the agent can read after a crash or during a hang. A message is a 32-bit length in the host's
// byte order, then that many bytes of protobuf. The worker exits as soon as the other end of its
// request pipe closes, even in the middle of a benchmark, so it never outlives its agent.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "clbench/worker/v1/worker.pb.h"

namespace clbench {

namespace wire = worker::v1;

inline constexpr int kRequestDescriptor = 3;
inline constexpr int kEventDescriptor = 4;
inline constexpr int kCallPageDescriptor = 5;

using FrameLength = std::uint32_t;
inline constexpr FrameLength kMaxFrameBytes = 16 << 20;

// The start of the call page: a zero-terminated name, empty between calls.
using CallName = std::array<char, 64>;

// A message with its length in front.
std::string frame(const google::protobuf::MessageLite& message);

}  // namespace clbench
