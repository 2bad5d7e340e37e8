#pragma once

namespace clbench {

// Whether a `timer_agreement` figure (event time over host time, for a command long enough to
// dwarf its round trip) is believable. The worker withholds device times where it is not, and the
// finding `event-timer-unreliable` reports the same thing. An event lies inside the host's span, so
// it can be shorter by the driver's own work, and longer only by clock error.
constexpr bool timer_agrees(double event_over_host) {
  return event_over_host >= 0.2 && event_over_host <= 1.1;
}

}  // namespace clbench
