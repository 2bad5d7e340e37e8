// Small questions about the result model that every part asks.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/labels.h"

namespace clbench {

// The kinds of an alert.
inline constexpr std::string_view kRegression = "regression";
inline constexpr std::string_view kOutlier = "outlier";
inline constexpr std::string_view kMissing = "missing";
inline constexpr std::string_view kFailed = "failed";
inline constexpr std::string_view kExpectation = "expectation";
inline constexpr std::string_view kFinding = "finding";

// Host names are the same in any case, as in DNS.
bool is_same_host(std::string_view one, std::string_view other);
// Whether it is one of `names`, or there are none.
bool is_chosen_host(const std::vector<std::string>& names, std::string_view name);

// Points into a report.
struct HostedDevice {
  const v1::Host* host = nullptr;
  const v1::Device* device = nullptr;
};
std::vector<HostedDevice> devices_of(const v1::Report& report);

// Whether two devices of a host are one card, seen through two drivers. Devices that one driver
// lists at one address are parts of a card, such as its tiles, and count separately.
bool is_same_card(const v1::Device& one, const v1::Device& other);

// Null if the device has no such result.
const v1::BenchmarkResult* find_result(const v1::Device& device, const std::string& benchmark);

// Whether other work ran beside the benchmark, or may have.
inline bool is_disturbed(const v1::BenchmarkResult& result) {
  return result.contended() || result.forced();
}

// Equal for the measurements of one series within a benchmark.
std::string series_key(const v1::Measurement& measurement);

// Bytes a second that a PCIe link carries one way, after line coding.
double link_ceiling(double gigatransfers, unsigned width);

// Whether there is a measurement, with a value that is a number.
bool has_figure(const v1::Measurement* measurement);

// Whether the measurement has a value.
bool is_measured(const v1::Measurement& measurement);

// Whether a host, device or benchmark with this status makes the exit status 1.
bool is_failure(v1::Status status);

// "timed out", "standard", "gpu".
std::string status_name(v1::Status status);
std::string profile_name(v1::Profile profile);
std::string type_name(v1::DeviceType type);
// "timed out: hung in clFinish", or the status alone.
std::string status_words(v1::Status status, const std::string& error);

// Whether `selector` is the device's id, its type, or part of its name or platform, in any case.
bool selects(std::string_view selector, const v1::Device& device);

// Whether any of them does, or there are none.
bool is_selected(const std::vector<std::string>& selectors, const v1::Device& device);

// For a message's repeated field. Keeps the order.
template <typename List, typename Predicate>
void keep_if(List& list, const Predicate& keep) {
  list.erase(std::remove_if(list.begin(), list.end(), std::not_fn(keep)), list.end());
}

}  // namespace clbench
