// Runs and series as tables.
#pragma once

#include "clbench/v1/history.pb.h"
#include "client/render/document.h"

namespace clbench::cli {

// Times are short for people, and exact for programs.
enum class Audience { kPeople, kPrograms };

render::Grid runs_grid(const google::protobuf::RepeatedPtrField<v1::RunSummary>& runs,
                       Audience audience);

// For each series a heading and its points.
render::Document series_in_full(const v1::SeriesList& list);

// For each device a table with a row and a small chart for each series.
render::Document series_in_brief(const v1::SeriesList& list);

}  // namespace clbench::cli
