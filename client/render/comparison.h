// A comparison for people and for spreadsheets.
#pragma once

#include "client/compare/compare.h"
#include "client/render/document.h"
#include "client/render/rows.h"

namespace clbench::render {

inline constexpr const char* kComparisonTitle = "clbench comparison";

// The comparison, with its reasons and what differs in the context in words.
v1::CompareReport compare_report(const compare::Comparison& comparison);

// Starts with a heading. kHeadlines shows all rows of a benchmark that has no comparable headline.
Document pair_document(const v1::DevicePair& pair, Detail detail);
Document unpaired_document(const v1::CompareReport& report);
// The title, each pair, and the devices that have no partner.
Document comparison_document(const v1::CompareReport& report, Detail detail);

// A record for each change.
Grid comparison_records(const v1::CompareReport& report);

}  // namespace clbench::render
