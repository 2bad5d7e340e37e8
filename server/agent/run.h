// One run from end to end: the host's lock, discovery, measuring, and storing the results.
#pragma once

#include "server/agent/job.h"
#include "server/agent/surveyor.h"

namespace clbench::agent {

// The parts of an agent that a run uses.
struct Facilities {
  const Settings& settings;
  const Catalogue& catalogue;
  const Store& store;
  Strays& strays;
  Surveyor& surveyor;
};

// Finishes the job whatever happens, and returns what Job::finish() did. `host` holds the agent's
// name and version. By the return every worker has gone or is a stray.
bool execute_run(Job& job, v1::Host host, const Facilities& facilities);

}  // namespace clbench::agent
