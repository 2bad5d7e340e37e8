// The parts of the `transfer` benchmark that have files of their own.
#pragma once

#include "server/benchmarks/axes.h"

namespace clbench {

inline constexpr Metric kTransferBandwidth{"bandwidth", "B/s", v1::BETTER_HIGHER,
                                           "bytes copied a second, each counted once"};
inline constexpr Metric kDuplexBandwidth{"duplex_bandwidth", "B/s", v1::BETTER_UNSPECIFIED,
                                         "one direction's part of the bidirectional bandwidth"};
inline constexpr Metric kHostCopyBandwidth{
    "host_copy_bandwidth", "B/s", v1::BETTER_HIGHER,
    "a threaded copy from pageable to pinned memory, which limits a staged transfer"};
inline constexpr Metric kSharedBandwidth{
    "shared_bandwidth", "B/s", v1::BETTER_HIGHER,
    "with --together: pinned bandwidth alone, and while all of the host's devices copy"};

// Both directions at once.
void measure_duplex(Bench& bench, Workspace& workspace, HostKind kind, Bytes size);

// Pageable data pipelined through pinned chunks by several threads.
void measure_staged(Bench& bench, Workspace& workspace, Bytes size);

// Copies without a pause from `start`, a time that other workers were given too, or alone if none.
void measure_shared_link(Bench& bench, Workspace& workspace,
                         std::optional<HostClock::time_point> start);

}  // namespace clbench
