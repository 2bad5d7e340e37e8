// The parts of the `overlap` benchmark that have files of their own.
#pragma once

#include "server/benchmarks/axes.h"

namespace clbench {

inline constexpr Metric kHostOverlap{
    "host_overlap", "ratio", v1::BETTER_HIGHER,
    "how much of a transfer hides behind host work: 0 is none, 1 is all", true};
inline constexpr Metric kComputeOverlap{
    "compute_overlap", "ratio", v1::BETTER_HIGHER,
    "how much of a transfer hides behind a kernel: 0 is none, 1 is all", true};
inline constexpr Metric kPipelineTime{"pipeline_time", "s", v1::BETTER_LOWER,
                                      "upload, kernel and download of one buffer"};
inline constexpr Metric kPipelineGain{"pipeline_gain", "ratio", v1::BETTER_HIGHER,
                                      "the serial time over that of the best chunked pipeline"};

// A transfer beside host work, and beside a kernel.
void measure_side_by_side(Bench& bench, Workspace& workspace, Bytes size, bool is_headline);

void measure_pipeline(Bench& bench, Workspace& workspace, Bytes size);

}  // namespace clbench
