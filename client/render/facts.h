// A device and the conditions under which it was measured, in words.
#pragma once

#include <string>
#include <vector>

#include "client/render/columns.h"

namespace clbench::render {

struct Fact {
  // A stable name, such as "driver_version".
  std::string key;
  std::string title;
  // Empty if unknown. Where benchmarks differ, their range or each of their values.
  std::string value;
};

// Always the same keys in the same order.
std::vector<Fact> facts_of(const Column& column);

// Names for CSV: "timed_out", "higher", "host". The last two are empty if unspecified.
std::string status_key(v1::Status status);
std::string better_name(v1::Better better);
std::string clock_name(v1::Clock clock);

// "PCIe 32 GT/s x16", or empty if unknown.
std::string link_words(const v1::Device& device);

// "2026-01-31 02:00 UTC" and "2026-01-31".
std::string time_words(const google::protobuf::Timestamp& time);
std::string day_words(const google::protobuf::Timestamp& time);

// "Run ID, standard profile, 2026-01-31 02:00 UTC", or the like for results of several runs.
std::string report_title(const v1::Report& report);

}  // namespace clbench::render
