#include "server/harness/bench.h"

#include <algorithm>
#include <cmath>

#include "server/harness/stopwatch.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

// A ratio is judged by difference: 0.01 +- 0.01 is as well known as 0.99 +- 0.01.
double tolerance_floor(const Metric& metric) {
  constexpr double kRatioFloor = 2;
  return std::string_view(metric.unit) == "ratio" ? kRatioFloor : 0;
}

std::string describe(const Figure& figure) {
  return figure.labels.empty() ? figure.metric.name
                               : figure.metric.name + (" " + describe_labels(figure.labels));
}

v1::Measurement blank(const Figure& figure) {
  v1::Measurement measurement;
  measurement.set_metric(figure.metric.name);
  measurement.mutable_labels()->insert(figure.labels.begin(), figure.labels.end());
  measurement.set_unit(figure.metric.unit);
  measurement.set_better(figure.metric.better);
  measurement.set_headline(!figure.headline.empty());
  measurement.set_title(figure.headline);
  measurement.set_clock(figure.clock);
  return measurement;
}

int gravity(v1::Status status) {
  return status == v1::STATUS_CORRUPT ? 2 : status == v1::STATUS_FAILED ? 1 : 0;
}

}  // namespace

struct Bench::Sampling {
  explicit Sampling(const Variant& wanted)
      : variant(&wanted), name(describe(wanted.figures.front())), samples(wanted.figures.size()) {}

  void take() {
    const std::vector<double> values = trial();
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      throw Fault(v1::STATUS_FAILED, "the clock did not advance during a sample");
    }
    for (std::size_t i = 0; i < samples.size(); ++i) samples[i].push_back(values.at(i));
  }

  bool tight(double tolerance) const {
    for (std::size_t i = 0; !fault && i < samples.size(); ++i) {
      const double floor = tolerance_floor(variant->figures[i].metric);
      if (!is_tight(estimate_median(samples[i]), tolerance, floor)) return false;
    }
    return true;
  }

  const Variant* variant;
  std::string name;
  std::vector<std::vector<double>> samples;
  Trial trial;
  std::optional<Fault> fault;
};

Bench::Bench(v1::RunOptions options, MemoryLimits limits, Reporter& reporter)
    : options_(std::move(options)), limits_(limits), reporter_(reporter) {
  // A size in `--where` is the one to measure, and matches whatever it is clamped to.
  if (const auto size = options_.where().find("size"); size != options_.where().end()) {
    options_.set_size(parse_size(size->second));
  }
}

bool Bench::full_matrix() const {
  return options_.profile() == v1::PROFILE_THOROUGH || !options_.where().empty();
}

std::vector<Bytes> Bench::sizes(const std::vector<Bytes>& steps) {
  return fit(steps, largest_transfer(limits_));
}

std::vector<Bytes> Bench::device_sizes(const std::vector<Bytes>& steps) {
  return fit(steps, largest_device_buffer(limits_));
}

std::vector<Bytes> Bench::fit(const std::vector<Bytes>& steps, Bytes largest) {
  const std::vector<Bytes> asked = options_.size() == 0 ? steps : std::vector{options_.size()};
  std::vector<Bytes> kept = clamp_sweep(asked, largest);
  if (asked.back() > largest) {
    note(format_size(asked.back()) + " was clamped to " + format_size(kept.back()) +
         " to fit the device and free host memory");
  } else if (asked.back() != kept.back()) {
    note("the size was rounded down to " + std::to_string(kept.back()) + " bytes, in whole pages");
  }
  return kept;
}

std::vector<std::size_t> Bench::axis(const std::string& name,
                                     std::vector<std::size_t> usual) const {
  const std::string chosen = label(options_.where(), name);
  if (chosen.empty()) return usual;
  return {parse_size(chosen)};
}

bool Bench::wants(const Figure& figure) const {
  return std::ranges::all_of(options_.where(), [&](const auto& wanted) {
    if (wanted.first == "metric") return wanted.second == figure.metric.name;
    const auto found = figure.labels.find(wanted.first);
    return found != figure.labels.end() &&
           (wanted.first == "size" || found->second == wanted.second);
  });
}

std::vector<std::optional<Estimate>> Bench::measure(const std::vector<Variant>& variants) {
  std::vector<Sampling> group;
  for (const Variant& variant : variants) {
    if (std::ranges::any_of(variant.figures, [&](const Figure& figure) { return wants(figure); })) {
      group.emplace_back(variant);
    }
  }
  sample(group);
  std::vector<std::optional<Estimate>> estimates(variants.size());
  for (const Sampling& sampling : group) {
    estimates.at(sampling.variant - variants.data()) = conclude(sampling);
  }
  return estimates;
}

std::optional<Estimate> Bench::require(const Variant& variant) {
  std::vector group{Sampling(variant)};
  sample(group);
  return conclude(group.front());
}

StoppingRule Bench::stopping_rule(const std::vector<Sampling>& group) const {
  // Past its own budget, a benchmark's remaining variants get only the fewest samples,
  // unless they are headlines.
  const bool overdue = HostClock::now() - started_ > by_profile<Seconds>(1s, 4s, 300s);
  // With only a few variants asked for, there is time to measure them well.
  const double attention = options_.where().empty() ? 1 : 8;
  constexpr double kHeadlineWeight = 5;
  StoppingRule rule{by_profile<std::size_t>(3, overdue ? 3 : 5, 7), tolerance()};
  for (const Sampling& sampling : group) {
    const bool headline = std::ranges::any_of(
        sampling.variant->figures, [](const Figure& figure) { return !figure.headline.empty(); });
    if (sampling.fault || (overdue && !headline)) continue;
    if (headline && by_profile(false, true, true)) {
      rule.fewest_samples = std::max(rule.fewest_samples, kFewestForRanks);
    }
    rule.budget +=
        by_profile<Seconds>(2ms, 10ms, 250ms) * attention * (headline ? kHeadlineWeight : 1);
  }
  return rule;
}

void Bench::step(Sampling& sampling, const std::function<void()>& work) {
  if (sampling.fault) return;
  reporter_.before_sample(sampling.name);
  try {
    work();
  } catch (...) {
    sampling.fault = current_fault();
    if (recover_ && sampling.fault->status() != v1::STATUS_UNSUPPORTED) recover_();
  }
}

void Bench::sample(std::vector<Sampling>& group) {
  for (Sampling& sampling : group) {
    reporter_.begin(sampling.name);
    step(sampling, [&] {
      sampling.trial = sampling.variant->prepare();
      sampling.trial();  // Warms up, and is the sample that gets verified in full.
    });
  }
  if (group.size() > 1) reporter_.begin(group.front().name + " and its siblings");
  const StoppingRule rule = stopping_rule(group);
  const Stopwatch watch;
  bool tight = false;
  std::size_t next_look = kFewestForRanks;
  for (std::size_t taken = 0; wants_more(rule, taken, watch.elapsed(), tight);) {
    for (Sampling& sampling : group) step(sampling, [&] { sampling.take(); });
    // Looking at growing intervals saves sorting, and gives luck fewer chances to end the run.
    if (++taken == next_look) {
      tight = std::ranges::all_of(group,
                                  [&](const Sampling& one) { return one.tight(rule.tolerance); });
      next_look += next_look / 3;
    }
  }
}

std::optional<Estimate> Bench::conclude(const Sampling& sampling) {
  const Variant& variant = *sampling.variant;
  if (sampling.fault) {
    for (const Figure& figure : variant.figures) report(figure, *sampling.fault);
    return std::nullopt;
  }
  for (std::size_t i = 0; i < variant.figures.size(); ++i) {
    if (!wants(variant.figures[i])) continue;
    v1::Measurement measurement =
        measured(variant.figures[i], estimate_median(sampling.samples[i]));
    if (measurement.clock() == v1::CLOCK_DEVICE && measurement.value() <= 0) {
      report(variant.figures[i], unsupported("too short for the event timer"));
      continue;
    }
    if (variant.annotate) variant.annotate(measurement);
    emit(measurement);
  }
  return estimate_median(sampling.samples.front());
}

v1::Measurement Bench::measured(const Figure& figure, const Estimate& estimate) const {
  v1::Measurement measurement = blank(figure);
  const bool share = figure.metric.is_share;
  measurement.set_status(v1::STATUS_OK);
  measurement.set_value(estimate.value);
  measurement.set_ci_low(share ? std::max(estimate.low, 0.0) : estimate.low);
  measurement.set_ci_high(share ? std::min(estimate.high, 1.0) : estimate.high);
  measurement.set_samples(static_cast<std::uint32_t>(estimate.samples));
  measurement.set_converged(is_tight(estimate, tolerance(), tolerance_floor(figure.metric)));
  return measurement;
}

void Bench::report(const Figure& figure, const Estimate& estimate) {
  if (wants(figure)) emit(measured(figure, estimate));
}

void Bench::emit(const v1::Measurement& measurement) {
  measured_any_ = true;
  measured_headline_ = measured_headline_ || measurement.headline();
  reporter_.report(measurement);
}

void Bench::report(const Figure& figure, const Fault& fault) {
  if (!wants(figure)) return;
  const Fault located(fault.status(), describe(figure) + ": " + fault.what());
  if (!worst_ || gravity(fault.status()) > gravity(worst_->status())) worst_ = located;
  const bool is_error = fault.status() == v1::STATUS_FAILED && !is_withheld(fault);
  if (is_error && !figure.headline.empty() && !headline_error_) headline_error_ = located;
  v1::Measurement measurement = blank(figure);
  measurement.set_status(fault.status());
  measurement.set_reason(fault.what());
  reporter_.report(measurement);
}

void Bench::attempt(const Figure& figure, const std::function<void()>& work) {
  const Variant variant{{figure}};
  Sampling sampling(variant);
  reporter_.begin(sampling.name);
  step(sampling, work);
  if (sampling.fault) report(figure, *sampling.fault);
}

void Bench::note(const std::string& text) {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(text);
}

std::optional<Fault> Bench::verdict() const {
  if (worst_ && (worst_->status() == v1::STATUS_CORRUPT || !measured_any_)) return worst_;
  if (!measured_any_) return unsupported("none of its variants matches --where");
  return measured_headline_ ? std::nullopt : headline_error_;
}

}  // namespace clbench
