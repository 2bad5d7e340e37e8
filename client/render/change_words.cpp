#include "client/render/change_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/render/sheet.h"
#include "common/text/text.h"

namespace clbench::render {
namespace {

std::string amount_words(const v1::Change& change, double value) {
  if (change.has_ratio() && value < 0.1) return fmt::format("{:.2g}", value);
  return number_text(value, value < 10 ? unit::kRatio : "", {1, ""});
}

}  // namespace

std::string obstacle_words(const compare::Obstacle& obstacle) {
  using enum compare::Obstacle::Kind;
  const std::string side =
      obstacle.side == compare::Obstacle::kBaseline ? "the baseline" : "the candidate";
  // clang-format off
  switch (obstacle.kind) {
    case kNotRun: return "not run in " + side;
    case kNotMeasured: return "not measured in " + side;
    case kNoValue: return "no value in " + side;
    case kDisturbed: return "other work ran beside " + side;
    case kUnitsDiffer: return "the units differ";
    case kNotAboveZero: return "a figure is not above zero";
    case kNoInterval: return "a figure has no usable interval";
    case kMethodChanged:
      return fmt::format("the method changed from version {} to {}", obstacle.versions.first,
                         obstacle.versions.second);
    case kEndedBadly: break;
  }
  // clang-format on
  return status_name(obstacle.status) + " in " + side +
         (obstacle.error.empty() ? "" : ": " + obstacle.error);
}

std::string verdict_key(v1::Verdict verdict) {
  return to_lower(v1::Verdict_Name(verdict).substr(std::string_view("VERDICT_").size()));
}

std::string verdict_words(v1::Verdict verdict) {
  return join(split(verdict_key(verdict), '_'), " ");
}

std::string change_name(const v1::Change& change, bool by_title) {
  if (by_title && !change.title().empty()) {
    const std::string size = label(change.labels(), kSize.name);
    return change.title() + (size.empty() ? "" : ", " + size_words(size));
  }
  return change.metric() + " " + describe_labels(sorted(change.labels())) +
         (change.clock() == v1::CLOCK_DEVICE ? " (device clock)" : "");
}

Fields outcome_fields(const v1::Change& change) {
  const std::string verdict = verdict_words(change.verdict());
  if (change.change_case() == v1::Change::CHANGE_NOT_SET) return {"", verdict};
  const v1::Estimate& estimate = change.has_ratio() ? change.ratio() : change.difference();
  const std::string amount = amount_words(change, estimate.value());
  const std::string sign = change.has_ratio() ? "×" : amount.starts_with('-') ? "" : "+";
  if (change.verdict() == v1::VERDICT_CANNOT_TELL) return {sign + amount, verdict};
  return {sign + amount,
          fmt::format("{} ({}..{})", verdict, amount_words(change, estimate.ci_low()),
                      amount_words(change, estimate.ci_high()))};
}

Fields figure_fields(const v1::Change& change) {
  std::vector<double> values;
  if (change.has_baseline()) values.push_back(change.baseline().value());
  if (change.has_candidate()) values.push_back(change.candidate().value());
  std::ranges::sort(values);
  const Scale scale = values.empty() ? Scale{1, ""} : row_scale(values, change.unit());
  const auto figure = [&](bool known, const v1::Estimate& estimate) {
    return known ? number_text(estimate.value(), change.unit(), scale) : "none";
  };
  return {scale.name, figure(change.has_baseline(), change.baseline()),
          figure(change.has_candidate(), change.candidate())};
}

}  // namespace clbench::render
