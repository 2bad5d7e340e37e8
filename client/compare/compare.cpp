#include "client/compare/compare.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "client/compare/change.h"
#include "client/compare/pairing.h"
#include "client/render/facts.h"
#include "client/render/rows.h"
#include "proto/support/model.h"
#include "proto/support/text.h"
#include "proto/support/version.h"

namespace clbench::compare {
namespace {

using render::Column;
using Result = v1::BenchmarkResult;

v1::ComparedDevice identity(const Input& input, const Column& column) {
  v1::ComparedDevice device;
  device.set_input(clean_text(input.name));
  device.set_run_id(input.report.run_id());
  device.set_host(column.host->name());
  device.set_device_id(column.device->id());
  device.set_name(column.device->name());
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

std::string absence(const v1::Measurement* measurement, const std::string& side) {
  if (measurement == nullptr) return "not measured in the " + side;
  if (measurement->status() == v1::STATUS_OK) return "no value in the " + side;
  return status_name(measurement->status()) + " in the " + side +
         (measurement->reason().empty() ? "" : ": " + measurement->reason());
}

// Either may be null. `doubt` overrules any verdict.
v1::Change change_of(const v1::Measurement* before, const v1::Measurement* after,
                     std::string doubt) {
  const v1::Measurement& known = after != nullptr ? *after : *before;
  v1::Change change;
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
  if (render::has_figure(before)) *change.mutable_baseline() = estimate_of(*before);
  if (render::has_figure(after)) *change.mutable_candidate() = estimate_of(*after);
  if (!change.has_baseline()) {
    doubt = absence(before, "baseline");
  } else if (!change.has_candidate()) {
    doubt = absence(after, "candidate");
  } else if (before->unit() != after->unit()) {
    doubt = "the units differ";
  } else {
    judge(change);
  }
  if (!doubt.empty()) {
    change.set_verdict(v1::VERDICT_CANNOT_TELL);
    change.set_reason(doubt);
  }
  return change;
}

std::string doubt_about(const Result& before, const Result& after) {
  if (before.method_version() != after.method_version()) {
    return "the method changed from version " + std::to_string(before.method_version()) + " to " +
           std::to_string(after.method_version());
  }
  if (before.contended() || before.forced()) return "other work ran beside the baseline";
  if (after.contended() || after.forced()) return "other work ran beside the candidate";
  return "";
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

void compare_results(const Result& before, const Result& after, v1::DevicePair& pair) {
  const std::string doubt = doubt_about(before, after);
  if (!doubt.empty()) pair.add_notes(before.name() + ": " + doubt);
  const auto add = [&](const v1::Measurement* one, const v1::Measurement* other) {
    v1::Change& change = *pair.add_changes() = change_of(one, other, doubt);
    change.set_benchmark(before.name());
    // Figures of different methods do not measure the same thing, so they have no ratio.
    if (before.method_version() != after.method_version()) change.clear_change();
  };
  std::map<std::string, const v1::Measurement*> unmatched;
  for (const auto& one : after.measurements()) unmatched.emplace(render::series_key(one), &one);
  for (const v1::Measurement& one : before.measurements()) {
    const auto partner = unmatched.extract(render::series_key(one));
    add(&one, partner ? partner.mapped() : nullptr);
  }
  for (const v1::Measurement& one : after.measurements()) {
    if (unmatched.erase(render::series_key(one)) > 0) add(nullptr, &one);
  }
  compare_findings(before, after, pair);
}

void compare_benchmark(const std::string& name, const Column& baseline, const Column& candidate,
                       v1::DevicePair& pair) {
  const auto usable = [&](const Column& column, const std::string& side) -> const Result* {
    const Result* result = render::find_result(*column.device, name);
    if (result == nullptr) {
      pair.add_notes(name + ": not run in the " + side);
    } else if (result->status() > v1::STATUS_OK) {
      pair.add_notes(name + ": " + status_name(result->status()) + " in the " + side +
                     (result->error().empty() ? "" : ": " + result->error()));
    }
    return result != nullptr && !result->measurements().empty() ? result : nullptr;
  };
  const Result* before = usable(baseline, "baseline");
  const Result* after = usable(candidate, "candidate");
  if (before != nullptr && after != nullptr) compare_results(*before, *after, pair);
}

void compare_devices(const Column& baseline, const Column& candidate, v1::DevicePair& pair) {
  const std::vector<render::Fact> before = render::facts_of(baseline);
  const std::vector<render::Fact> after = render::facts_of(candidate);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].value == after[i].value) continue;
    v1::ContextDifference& difference = *pair.add_context();
    difference.set_key(before[i].key);
    difference.set_title(before[i].title);
    difference.set_baseline(before[i].value);
    difference.set_candidate(after[i].value);
  }
  std::vector<std::string> benchmarks;
  for (const Column& column : {baseline, candidate}) {
    for (const Result& result : column.device->benchmarks())
      render::add_once(benchmarks, result.name());
  }
  for (const std::string& name : benchmarks) compare_benchmark(name, baseline, candidate, pair);
}

render::Columns with_results(const v1::Report& report) {
  render::Columns columns = render::columns_of(report);
  std::erase_if(columns, [](const Column& column) { return column.device->benchmarks().empty(); });
  return columns;
}

}  // namespace

v1::CompareReport compare_inputs(const std::vector<Input>& inputs) {
  v1::CompareReport report;
  report.set_schema_version(kSchemaVersion);
  if (inputs.empty()) return report;
  const render::Columns baselines = with_results(inputs.front().report);
  std::set<const v1::Device*> paired;
  const auto add = [&](const Column& baseline, const Input& input, const Column& candidate,
                       v1::Pairing pairing) {
    v1::DevicePair& pair = *report.add_pairs();
    *pair.mutable_baseline() = identity(inputs.front(), baseline);
    *pair.mutable_candidate() = identity(input, candidate);
    pair.set_pairing(pairing);
    compare_devices(baseline, candidate, pair);
    paired.insert({baseline.device, candidate.device});
  };
  for (std::size_t i = 1; inputs.size() == 1 && i < baselines.size(); ++i) {
    add(baselines.front(), inputs.front(), baselines[i], v1::PAIRING_SAME_INPUT);
  }
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const render::Columns candidates = with_results(inputs[i].report);
    for (const Pair& pair : pair_devices(baselines, candidates)) {
      add(baselines[pair.baseline], inputs[i], candidates[pair.candidate], pair.pairing);
    }
  }
  for (const Input& input : inputs) {
    for (const Column& column : render::columns_of(input.report)) {
      if (!paired.contains(column.device)) *report.add_unpaired() = identity(input, column);
    }
  }
  return report;
}

}  // namespace clbench::compare
