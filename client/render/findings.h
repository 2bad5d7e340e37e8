// Findings, merged across the sizes and devices that share them.
#pragma once

#include <string>
#include <vector>

#include "client/render/columns.h"

namespace clbench::render {

// Points into a report.
struct Sighting {
  std::size_t column = 0;
  const v1::BenchmarkResult* result = nullptr;
  const v1::Finding* finding = nullptr;
};

// The findings of one code and severity.
struct MergedFinding {
  std::string code;
  v1::Severity severity = v1::SEVERITY_UNSPECIFIED;
  ColumnSet columns;
  // By column, and for each column the largest size first.
  std::vector<Sighting> sightings;
};

// Warnings before notes, and within them the one that touches more devices first.
std::vector<MergedFinding> merge_findings(const Columns& columns);

// "overlap: direction=h2d|d2h size=128 MiB|512 MiB": every variant that the finding was seen in.
std::string variants_words(const MergedFinding& merged);

// "warning" or "note".
std::string severity_name(v1::Severity severity);

}  // namespace clbench::render
