// What `devices`, `benchmarks` and `doctor` print.
#pragma once

#include "clbench/v1/agent.pb.h"
#include "client/render/document.h"

namespace clbench::render {

// For people, and with every field in base units for CSV.
std::string devices_text(const v1::Report& report, const Style& style);
Document devices_document(const v1::Report& report);
Grid devices_records(const v1::Report& report);

std::string benchmarks_text(const v1::ListBenchmarksResponse& catalogue, bool with_metrics,
                            const Style& style);
Document benchmarks_document(const v1::ListBenchmarksResponse& catalogue);
Grid benchmarks_records(const v1::ListBenchmarksResponse& catalogue);

std::string doctor_text(const v1::DoctorReport& report, const Style& style);
Grid doctor_records(const v1::DoctorReport& report);

}  // namespace clbench::render
