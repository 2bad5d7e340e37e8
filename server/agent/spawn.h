#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "proto/support/descriptor.h"

namespace clbench::agent {

// A new process and the agent's ends of its descriptors, as server/protocol/channel.h lays them
// out.
struct Spawned {
  pid_t pid = 0;
  Descriptor requests;
  Descriptor events;
  Descriptor output;
  Descriptor call_page;
};

// The process leads a group of its own, so that whatever its driver starts can be killed with it
// and a Ctrl-C at the agent's terminal does not look like a crash. Throws std::system_error.
Spawned spawn(std::vector<std::string> command);

}  // namespace clbench::agent
