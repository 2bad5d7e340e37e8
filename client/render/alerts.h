// A check's report for people and for CI.
#pragma once

#include <cstddef>
#include <string>

#include "clbench/v1/alert.pb.h"
#include "client/analysis/judgement.h"
#include "client/render/document.h"

namespace clbench::render {

// What a person takes in within ten seconds.
inline constexpr std::size_t kBriefEntries = 8;

// The verdict, then at most `most_entries` alerts, the gravest first; those that say the same share
// an entry. `preface`, if any, follows the verdict.
Document check_summary(const v1::CheckReport& report, std::size_t most_entries,
                       const std::string& preface = {});

// A row for each alert, muted alert, watched loss and inconclusive entry.
Grid alert_grid(const v1::CheckReport& report);

// A suite for each host, with a failed case for each alert, a skipped one for each muted alert and
// inconclusive entry, and a passed one for each device that has none of them.
std::string junit(const v1::CheckReport& report);

// "lab-03, NVIDIA H200 (ID)".
std::string describe_subject(const v1::Alert& alert);

// The judgement, with a message for each of its entries.
v1::CheckReport check_report(const analysis::Judgement& judgement);

// How large a loss in which figure could go unseen.
std::string describe_blind_spot(const v1::BlindSpot& spot);

// "bandwidth (direction=h2d size=128 MiB)".
std::string describe_series(const history::Column& column);

}  // namespace clbench::render
