#pragma once

#include "proto/transport/address.h"

namespace clbench::agent {

// Throws std::runtime_error with the cause if the address is taken or not this host's. gRPC gives
// no cause, and would take over the Unix socket of an agent that still runs.
void check_can_listen(const Address& address);

}  // namespace clbench::agent
