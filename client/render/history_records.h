// Runs and series for CSV.
#pragma once

#include "clbench/v1/history.pb.h"
#include "client/render/grid.h"

namespace clbench::render {

Grid runs_records(const google::protobuf::RepeatedPtrField<v1::RunSummary>& runs);

// Of a status, profile or clock: "ok" as in report_csv(), or "STATUS_OK". Programs written against
// release 1.0.0 expect the second from `history`.
enum class Spelling { kLikeShow, kLikeJson };

// A row for each point, in base units.
Grid points_records(const v1::SeriesList& list, Spelling spelling = Spelling::kLikeShow);

// "baseline", "remeasure" or nothing.
std::string run_note(const v1::RunSummary& run);

}  // namespace clbench::render
