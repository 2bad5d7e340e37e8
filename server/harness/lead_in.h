// Times work without the delays of starting it and of hearing that it has ended. On an H200 these
// add 30 to 80 microseconds, and differ from run to run by far more than the device does.
#pragma once

#include <functional>

#include "server/harness/session.h"

namespace clbench {

// The time of the work, given that of the lead-in and the work together, the work's `share` of the
// two, and the time between their completions. A driver that signals both at once, or a host that
// wakes late, makes that last time too short; the work's share of the whole then stands instead.
Seconds time_without_lead_in(Seconds whole, double share, Seconds between_completions);

// Each function enqueues on the session's first queue and returns its last event. The lead-in is a
// little more of the same work, and keeps the device busy while the rest is enqueued. A CPU device
// gets none: it takes the cores that the host needs to see a completion in time.
Seconds time_behind_lead_in(Session& session, const std::function<cl::Event()>& lead_in,
                            const std::function<cl::Event()>& work, double share);

}  // namespace clbench
