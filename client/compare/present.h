// A comparison for people and for spreadsheets.
#pragma once

#include "clbench/v1/compare.pb.h"
#include "client/render/document.h"
#include "client/render/rows.h"

namespace clbench::compare {

// kHeadlines shows all rows of a benchmark that has no comparable headline.
render::Document comparison_document(const v1::CompareReport& report, render::Detail detail);

// A record for each change.
render::Grid comparison_records(const v1::CompareReport& report);

}  // namespace clbench::compare
