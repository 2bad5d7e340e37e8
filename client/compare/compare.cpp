#include "client/compare/compare.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "client/compare/pairing.h"
#include "common/text/text.h"

namespace clbench::compare {
namespace {

using Result = v1::BenchmarkResult;

v1::ComparedDevice identity(const Input& input, const HostedDevice& each) {
  v1::ComparedDevice device;
  device.set_input(clean_text(input.name));
  device.set_run_id(input.report.run_id());
  device.set_host(each.host->name());
  device.set_device_id(each.device->id());
  device.set_name(each.device->name());
  return device;
}

v1::Estimate estimate_of(const v1::Measurement& measurement) {
  v1::Estimate estimate;
  estimate.set_value(measurement.value());
  if (measurement.has_ci_low() && measurement.has_ci_high() &&
      std::isfinite(measurement.ci_low()) && std::isfinite(measurement.ci_high())) {
    estimate.set_ci_low(measurement.ci_low());
    estimate.set_ci_high(measurement.ci_high());
  }
  return estimate;
}

Obstacle absence(const v1::Measurement* measurement, Obstacle::Side side) {
  if (measurement == nullptr) return {Obstacle::kNotMeasured, side};
  if (measurement->status() == v1::STATUS_OK) return {Obstacle::kNoValue, side};
  return {Obstacle::kEndedBadly, side, measurement->status(), measurement->reason()};
}

// Either may be null. `doubt` overrules any verdict.
v1::Change& add_change(const v1::Measurement* before, const v1::Measurement* after,
                       std::optional<Obstacle> doubt, DeviceComparison& devices) {
  const v1::Measurement& known = after != nullptr ? *after : *before;
  v1::Change& change = *devices.pair.add_changes();
  change.set_metric(known.metric());
  *change.mutable_labels() = known.labels();
  change.set_clock(known.clock());
  change.set_unit(known.unit());
  change.set_better(known.better());
  // Profiles pick their headlines at different sizes, so a figure may be one on either side.
  for (const v1::Measurement* side : {before, after}) {
    if (side == nullptr || !side->headline()) continue;
    change.set_headline(true);
    change.set_title(side->title());
  }
  if (has_figure(before)) *change.mutable_baseline() = estimate_of(*before);
  if (has_figure(after)) *change.mutable_candidate() = estimate_of(*after);
  if (!change.has_baseline()) {
    doubt = absence(before, Obstacle::kBaseline);
  } else if (!change.has_candidate()) {
    doubt = absence(after, Obstacle::kCandidate);
  } else if (before->unit() != after->unit()) {
    doubt = {Obstacle::kUnitsDiffer};
  } else if (const std::optional<Obstacle> own = judge(change); !doubt) {
    doubt = own;
  }
  if (doubt) change.set_verdict(v1::VERDICT_CANNOT_TELL);
  devices.obstacles.push_back(doubt);
  return change;
}

std::optional<Obstacle> doubt_about(const Result& before, const Result& after) {
  if (before.method_version() != after.method_version()) {
    return Obstacle{.kind = Obstacle::kMethodChanged,
                    .versions = {before.method_version(), after.method_version()}};
  }
  if (is_disturbed(before)) return Obstacle{Obstacle::kDisturbed, Obstacle::kBaseline};
  if (is_disturbed(after)) return Obstacle{Obstacle::kDisturbed, Obstacle::kCandidate};
  return std::nullopt;
}

void compare_findings(const Result& before, const Result& after, v1::DevicePair& pair) {
  for (const Result* result : {&before, &after}) {
    if (result->status() != v1::STATUS_OK || result->narrowed()) return;
  }
  const auto add_own = [](const Result& own, const Result& other, auto& codes) {
    for (const v1::Finding& finding : own.findings()) {
      if (std::ranges::count(other.findings(), finding.code(), &v1::Finding::code) == 0 &&
          std::ranges::count(codes, finding.code()) == 0) {
        *codes.Add() = finding.code();
      }
    }
  };
  add_own(after, before, *pair.mutable_new_findings());
  add_own(before, after, *pair.mutable_gone_findings());
}

void compare_results(const Result& before, const Result& after, DeviceComparison& devices) {
  const std::optional<Obstacle> doubt = doubt_about(before, after);
  if (doubt) devices.notes.emplace_back(before.name(), *doubt);
  const auto add = [&](const v1::Measurement* one, const v1::Measurement* other) {
    v1::Change& change = add_change(one, other, doubt, devices);
    change.set_benchmark(before.name());
    // Figures of different methods do not measure the same thing, so they have no ratio.
    if (before.method_version() != after.method_version()) change.clear_change();
  };
  std::map<std::string, const v1::Measurement*> unmatched;
  for (const auto& one : after.measurements()) unmatched.emplace(series_key(one), &one);
  for (const v1::Measurement& one : before.measurements()) {
    const auto partner = unmatched.extract(series_key(one));
    add(&one, partner ? partner.mapped() : nullptr);
  }
  for (const v1::Measurement& one : after.measurements()) {
    if (unmatched.erase(series_key(one)) > 0) add(nullptr, &one);
  }
  compare_findings(before, after, devices.pair);
}

void compare_benchmark(const std::string& name, DeviceComparison& devices) {
  const auto usable = [&](const HostedDevice& each, Obstacle::Side side) -> const Result* {
    const Result* result = find_result(*each.device, name);
    if (result == nullptr) {
      devices.notes.push_back({name, {Obstacle::kNotRun, side}});
    } else if (result->status() > v1::STATUS_OK) {
      devices.notes.push_back(
          {name, {Obstacle::kEndedBadly, side, result->status(), result->error()}});
    }
    return result != nullptr && !result->measurements().empty() ? result : nullptr;
  };
  const Result* before = usable(devices.baseline, Obstacle::kBaseline);
  const Result* after = usable(devices.candidate, Obstacle::kCandidate);
  if (before != nullptr && after != nullptr) compare_results(*before, *after, devices);
}

void compare_devices(DeviceComparison& devices) {
  std::vector<std::string> benchmarks;
  for (const HostedDevice& each : {devices.baseline, devices.candidate}) {
    for (const Result& result : each.device->benchmarks()) add_once(benchmarks, result.name());
  }
  for (const std::string& name : benchmarks) compare_benchmark(name, devices);
}

std::vector<HostedDevice> with_results(const v1::Report& report) {
  std::vector<HostedDevice> devices = devices_of(report);
  std::erase_if(devices,
                [](const HostedDevice& each) { return each.device->benchmarks().empty(); });
  return devices;
}

}  // namespace

Comparison compare_inputs(const std::vector<Input>& inputs) {
  Comparison comparison;
  if (inputs.empty()) return comparison;
  const std::vector<HostedDevice> baselines = with_results(inputs.front().report);
  std::set<const v1::Device*> paired;
  const auto add = [&](const HostedDevice& baseline, const Input& input,
                       const HostedDevice& candidate, v1::Pairing pairing) {
    DeviceComparison& devices = comparison.pairs.emplace_back(
        DeviceComparison{baseline, candidate, static_cast<std::size_t>(&input - inputs.data())});
    v1::DevicePair& pair = devices.pair;
    *pair.mutable_baseline() = identity(inputs.front(), baseline);
    *pair.mutable_candidate() = identity(input, candidate);
    pair.set_pairing(pairing);
    compare_devices(devices);
    paired.insert({baseline.device, candidate.device});
  };
  for (std::size_t i = 1; inputs.size() == 1 && i < baselines.size(); ++i) {
    add(baselines.front(), inputs.front(), baselines[i], v1::PAIRING_SAME_INPUT);
  }
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const std::vector<HostedDevice> candidates = with_results(inputs[i].report);
    for (const Pair& pair : pair_devices(baselines, candidates)) {
      add(baselines[pair.baseline], inputs[i], candidates[pair.candidate], pair.pairing);
    }
  }
  for (const Input& input : inputs) {
    for (const HostedDevice& each : devices_of(input.report)) {
      if (!paired.contains(each.device)) comparison.unpaired.push_back(identity(input, each));
    }
  }
  return comparison;
}

}  // namespace clbench::compare
