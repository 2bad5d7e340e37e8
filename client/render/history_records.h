// Runs and series for CSV. A column that report_csv() has too is written the same way.
#pragma once

#include "clbench/v1/history.pb.h"
#include "client/render/grid.h"

namespace clbench::render {

Grid runs_records(const google::protobuf::RepeatedPtrField<v1::RunSummary>& runs);

// A row for each point, in base units.
Grid points_records(const v1::SeriesList& list);

// "baseline", "remeasure" or nothing.
std::string run_note(const v1::RunSummary& run);

}  // namespace clbench::render
