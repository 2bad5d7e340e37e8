// Small questions about the result model that every part asks.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "clbench/v1/result.pb.h"

namespace clbench {

using Labels = std::map<std::string, std::string>;
using ProtoLabels = google::protobuf::Map<std::string, std::string>;

// Protobuf's maps have no order; this one has.
Labels sorted(const ProtoLabels& labels);

// A label's value, or "" if it is absent.
std::string label(const ProtoLabels& labels, const std::string& name);

// Whether every one of `wanted` is among `labels`.
bool has_labels(const ProtoLabels& labels, const Labels& wanted);

// "direction=h2d,size=134217728": stable, and what `--where` takes.
std::string labels_key(const Labels& labels);

// "direction=h2d size=128 MiB", for people.
std::string describe_labels(const Labels& labels);

// Whether the measurement has a value.
bool is_measured(const v1::Measurement& measurement);

// Whether a host, device or benchmark with this status makes the exit status 1.
bool is_failure(v1::Status status);

// "timed out", "standard", "gpu".
std::string status_name(v1::Status status);
std::string profile_name(v1::Profile profile);
std::string type_name(v1::DeviceType type);

// Whether `selector` is the device's id, its type, or part of its name or platform, in any case.
bool selects(std::string_view selector, const v1::Device& device);

}  // namespace clbench
