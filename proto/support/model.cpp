#include "proto/support/model.h"

#include <algorithm>
#include <charconv>

#include "proto/support/text.h"
#include "proto/support/units.h"

namespace clbench {
namespace {

std::string enum_words(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return "unknown";
  std::string words = to_lower(name.substr(prefix.size()));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string readable_size(const std::string& text) {
  std::uint64_t bytes = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, bytes);
  return error == std::errc() && end == last ? format_size(bytes) : text;
}

}  // namespace

Labels sorted(const ProtoLabels& labels) { return {labels.begin(), labels.end()}; }

std::string label(const ProtoLabels& labels, const std::string& name) {
  const auto found = labels.find(name);
  return found == labels.end() ? "" : found->second;
}

bool has_labels(const ProtoLabels& labels, const Labels& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& pair) {
    const auto found = labels.find(pair.first);
    return found != labels.end() && found->second == pair.second;
  });
}

std::string labels_key(const Labels& labels) {
  std::string key;
  for (const auto& [name, value] : labels) key += (key.empty() ? "" : ",") + name + "=" + value;
  return key;
}

std::string describe_labels(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text +=
        (text.empty() ? "" : " ") + name + "=" + (name == "size" ? readable_size(value) : value);
  }
  return text;
}

bool is_measured(const v1::Measurement& measurement) {
  return measurement.status() == v1::STATUS_OK && measurement.has_value();
}

bool is_failure(v1::Status status) {
  return status != v1::STATUS_UNSPECIFIED && status != v1::STATUS_OK &&
         status != v1::STATUS_UNSUPPORTED && status != v1::STATUS_BUSY;
}

std::string status_name(v1::Status status) {
  return enum_words(v1::Status_Name(status), "STATUS_");
}

std::string profile_name(v1::Profile profile) {
  return enum_words(v1::Profile_Name(profile), "PROFILE_");
}

std::string type_name(v1::DeviceType type) {
  return enum_words(v1::DeviceType_Name(type), "DEVICE_TYPE_");
}

bool selects(std::string_view selector, const v1::Device& device) {
  const std::string wanted = to_lower(selector);
  // A type never matches as a word: "gpu" must not pick a CPU whose name mentions one.
  if (wanted == "gpu" || wanted == "cpu" || wanted == "accelerator" || wanted == "custom") {
    return wanted == type_name(device.type());
  }
  return wanted == to_lower(device.id()) ||
         to_lower(device.name()).find(wanted) != std::string::npos ||
         to_lower(device.platform()).find(wanted) != std::string::npos;
}

}  // namespace clbench
