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

// The time of `amount` of work. `enqueue` puts some amount on the session's first queue and returns
// its last event. The lead-in, which may be 0, keeps the device busy while the rest is enqueued. A
// CPU device gets none: it takes the cores that the host needs to see a completion in time.
Seconds time_behind_lead_in(Session& session, std::uint64_t lead_in, std::uint64_t amount,
                            const std::function<cl::Event(std::uint64_t amount)>& enqueue);

}  // namespace clbench
