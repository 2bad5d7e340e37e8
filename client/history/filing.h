// Decides which run each part of a report belongs to, and packs it. Touches no file.
#pragma once

#include <string>
#include <vector>

#include "clbench/v1/result.pb.h"
#include "client/history/packing.h"
#include "client/history/schema.h"
#include "client/history/store.h"

namespace clbench::history {

struct FiledResult {
  std::string device_id;
  std::string benchmark;
  Time time;
  Time measured_at;
  v1::Profile profile = v1::PROFILE_UNSPECIFIED;
  std::uint32_t method = 0;
  v1::Status status = v1::STATUS_OK;
  std::int64_t flags = 0;
  std::string conditions;
  PackedResult packed;
};

// One host in one run.
struct FiledVisit {
  // Without hosts.
  v1::Report run;
  bool remeasure = false;
  std::size_t position = 0;
  Scope scope = kWhole;
  // As in the table of visits.
  std::string selectors;
  // Its devices are without results.
  v1::Host host;
  std::vector<FiledResult> results;
};

// A host of a run that this client has just made.
FiledVisit file_host(const v1::Report& run, const v1::Host& host, const Recording& recording,
                     Time now);

// Throws UsageError, naming the place, if the report cannot be stored.
std::vector<FiledVisit> file_report(const v1::Report& report);

}  // namespace clbench::history
