#pragma once

#include "clbench/v1/agent.pb.h"
#include "server/agent/surveyor.h"

namespace clbench::agent {

// Checks the drivers, the hardware and the agent's own set-up. `agent` holds its name, version and
// certificate.
v1::DiagnoseResponse diagnose_host(const Settings& settings, const v1::Host& agent,
                                   const Surveyor::Answer& answer);

}  // namespace clbench::agent
