#include "server/harness/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "common/model/asked_sizes.h"
#include "common/model/statistics.h"
#include "common/text/text.h"
#include "server/harness/sampling.h"
#include "server/harness/stopwatch.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

v1::Measurement blank(const Figure& figure) {
  v1::Measurement measurement;
  measurement.set_metric(figure.metric.name);
  measurement.mutable_labels()->insert(figure.variant.labels().begin(),
                                       figure.variant.labels().end());
  measurement.set_unit(figure.metric.unit);
  measurement.set_better(figure.metric.better);
  measurement.set_headline(!figure.headline.empty());
  measurement.set_title(figure.headline);
  measurement.set_clock(figure.clock);
  return measurement;
}

v1::Timeline median_timeline(const std::vector<v1::Timeline>& timelines) {
  v1::Timeline typical = timelines.front();
  for (int i = 0; i < typical.parts_size(); ++i) {
    typical.mutable_parts(i)->set_alone_seconds(median(
        collect(timelines, [i](const v1::Timeline& one) { return one.parts(i).alone_seconds(); })));
  }
  typical.set_together_seconds(median(collect(timelines, &v1::Timeline::together_seconds)));
  return typical;
}

int gravity(const Fault& fault) {
  if (fault.status() == v1::STATUS_CORRUPT) return 3;
  return fault.status() == v1::STATUS_FAILED ? 2 : fault.is_shortage() ? 1 : 0;
}

}  // namespace

Bench::Bench(v1::RunOptions options, MemoryLimits limits, Reporter& reporter)
    : options_(std::move(options)), limits_(limits), reporter_(reporter) {
  // A size in `--where` is the one to measure, and matches whatever it is clamped to.
  if (const auto size = options_.where().find(kSize.name); size != options_.where().end()) {
    options_.set_size(parse_size(size->second));
  }
}

bool Bench::full_matrix() const {
  return options_.profile() == v1::PROFILE_THOROUGH || !options_.where().empty();
}

void Bench::for_each_size(const std::function<void()>& pass) {
  const std::set<Bytes> asked = asked_sizes(options_);
  if (asked.empty()) return pass();
  Bytes last = 0;
  for (const Bytes size : asked) {
    const Bytes previous = latest_size_;
    options_.set_size(size);
    started_ = HostClock::now();
    reported_earlier_ = reported_;
    pass();
    if (shortage_) return;
    // The client takes a size that is neither measured nor named for one that was ignored.
    if (!reported_.empty() && reported_.size() == reported_earlier_.size()) {
      const bool merged = previous != 0 && previous == latest_size_;
      note(fmt::format("{} adds no figures to those at {}, since {}", format_size(size),
                       format_size(last),
                       merged ? "both come to the same buffer" : "they have no size label"));
    } else {
      last = size;
    }
  }
}

std::vector<Bytes> Bench::sizes(const std::vector<Bytes>& steps) {
  return fit(steps, transfer_limit(limits_));
}

std::vector<Bytes> Bench::device_sizes(const std::vector<Bytes>& steps) {
  return fit(steps, device_buffer_limit(limits_));
}

std::vector<Bytes> Bench::fit(const std::vector<Bytes>& steps, const SizeLimit& limit) {
  const std::vector<Bytes> asked = options_.size() == 0 ? steps : std::vector{options_.size()};
  std::vector<Bytes> kept = clamp_sweep(asked, limit.largest);
  if (asked.back() > limit.largest) {
    const bool rounded =
        kept.back() < limit.largest && kept.back() == std::bit_floor(limit.largest);
    note(fmt::format("{} was clamped to {}{}: a buffer may take {}, {}", format_size(asked.back()),
                     format_size(kept.back()),
                     rounded ? ", the largest power of two that fits" : "",
                     format_size(limit.largest), limit.reason));
  } else if (asked.back() != kept.back()) {
    note(fmt::format("{} was rounded {} to {} bytes, in whole pages", format_size(asked.back()),
                     kept.back() < asked.back() ? "down" : "up", kept.back()));
  }
  latest_size_ = kept.back();
  return kept;
}

std::vector<std::size_t> Bench::axis(const LabelKey& key, std::vector<std::size_t> usual) const {
  const std::string chosen = label(options_.where(), key.name);
  if (chosen.empty()) return usual;
  return {parse_size(chosen)};
}

bool Bench::wants(const Figure& figure) const {
  if (shortage_) return false;
  if (!reported_earlier_.empty() && reported_earlier_.contains(series_key(blank(figure))))
    return false;
  return std::ranges::all_of(options_.where(), [&](const auto& wanted) {
    if (wanted.first == kMetricKey) return wanted.second == figure.metric.name;
    const auto found = figure.variant.labels().find(wanted.first);
    return found != figure.variant.labels().end() &&
           (wanted.first == kSize.name || found->second == wanted.second);
  });
}

std::vector<std::optional<Estimate>> Bench::interleave(const std::vector<Trial>& trials) {
  std::vector<Sampling> group;
  for (const Trial& trial : trials) {
    if (std::ranges::any_of(trial.figures, [&](const Figure& figure) { return wants(figure); }))
      group.emplace_back(trial);
  }
  sample(group);
  std::vector<std::optional<Estimate>> estimates(trials.size());
  for (const Sampling& sampling : group)
    estimates.at(sampling.trial - trials.data()) = conclude(sampling);
  return estimates;
}

std::optional<Estimate> Bench::require(const Figure& figure, const Samples& samples) {
  if (shortage_) return std::nullopt;
  const Trial trial{{figure}, samples};
  std::vector group{Sampling(trial)};
  sample(group);
  return conclude(group.front());
}

// Past its own budget, a benchmark's remaining variants get only the fewest samples, unless they
// are headlines.
bool Bench::overdue() const {
  return HostClock::now() - started_ > by_profile<Seconds>(1s, 4s, 300s);
}

// With only a few variants asked for, there is time to measure them well.
Seconds Bench::variant_budget() const {
  return options_.where().empty() ? by_profile<Seconds>(1ms, 3ms, 250ms)
                                  : by_profile<Seconds>(16ms, 80ms, 2s);
}

Seconds Bench::headline_budget() const {
  return options_.where().empty() ? by_profile<Seconds>(10ms, 50ms, 1250ms) : 5 * variant_budget();
}

StoppingRule Bench::stopping_rule(const std::vector<Sampling>& group) const {
  constexpr double kLeastShareOfBudget = 0.25;
  const bool late = overdue();
  StoppingRule rule{by_profile<std::size_t>(3, 3, 7)};
  for (const Sampling& sampling : group) {
    const bool headline = sampling.has_headline();
    if (sampling.fault || (late && !headline)) continue;
    if (headline && by_profile(false, true, true)) {
      rule.fewest_samples = std::max(rule.fewest_samples, kFewestForRanks);
    }
    rule.shortest += kLeastShareOfBudget * (headline ? headline_budget() : variant_budget());
    rule.budget += variant_budget();
    if (!headline) rule.patience += by_profile<Seconds>(0ms, 25ms, 0ms);
  }
  return rule;
}

std::optional<Fault> Bench::step(const std::string& name, const std::function<void()>& work) {
  reporter_.before_sample(name);
  try {
    work();
    return std::nullopt;
  } catch (...) {
    Fault fault = current_fault();
    if (recover_ && (fault.is_refusal() || fault.status() != v1::STATUS_UNSUPPORTED)) recover_();
    return fault;
  }
}

void Bench::sample(std::vector<Sampling>& group) {
  for (Sampling& sampling : group) {
    reporter_.begin(sampling.name);
    sampling.fault = step(sampling.name, [&] { sampling.trial->samples.next(); });
  }
  if (group.size() > 1) reporter_.begin(group.front().name + " and its siblings");
  const StoppingRule rule = stopping_rule(group);
  const Stopwatch watch;
  Precision least = Precision::kRough;
  std::size_t look = rule.fewest_samples;
  for (std::size_t taken = 0; wants_more(rule, taken, watch.elapsed(), least);) {
    for (Sampling& sampling : group) take(sampling);
    if (++taken == look) {
      least = Precision::kTight;
      for (const Sampling& one : group) least = std::min(least, one.precision(tolerance()));
      look = next_look(taken);
    }
  }
  for (Sampling& sampling : group) narrow(sampling, group);
}

void Bench::take(Sampling& sampling) {
  if (!sampling.fault) sampling.fault = step(sampling.name, [&] { sampling.take(); });
}

// A sibling keeps an occasional turn, so that drift still cancels in their ratio, unless it would
// take most of the time: a ratio that far from 1 does not turn on drift.
void Bench::narrow(Sampling& loose, std::vector<Sampling>& group) {
  constexpr double kDearestSibling = 2;
  constexpr std::size_t kSamplesPerSibling = 5;
  const Seconds budget = by_profile(0.5, 1.0, 1.0) * headline_budget();
  const double reach = by_profile(0, overdue() ? 0 : 2, 0);
  const NarrowingRule rule{tolerance(), budget, reach * budget, 2 * reach * budget};
  for (std::size_t taken = 0;;) {
    const std::size_t further = loose.further_samples(rule);
    if (further == 0) return;
    for (std::size_t i = 0; i < further; ++i) {
      take(loose);
      if (++taken % kSamplesPerSibling != 0) continue;
      for (Sampling& sibling : group) {
        if (&sibling != &loose && sibling.cost() <= kDearestSibling * loose.cost()) take(sibling);
      }
    }
  }
}

std::optional<Estimate> Bench::conclude(const Sampling& sampling) {
  const std::vector<Figure>& figures = sampling.trial->figures;
  if (sampling.fault) {
    for (const Figure& figure : figures) report(figure, *sampling.fault);
    return std::nullopt;
  }
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (!wants(figures[i])) continue;
    const auto& [values, details, timelines] = sampling.records[i];
    v1::Measurement measurement = measured(figures[i], estimate_median(values));
    if (measurement.clock() == v1::CLOCK_DEVICE && measurement.value() <= 0) {
      report(figures[i], unsupported("too short for the event timer"));
      continue;
    }
    measurement.mutable_details()->insert(details.labels().begin(), details.labels().end());
    if (!timelines.empty()) *measurement.mutable_timeline() = median_timeline(timelines);
    emit(measurement);
  }
  return estimate_median(sampling.records.front().values);
}

v1::Measurement Bench::measured(const Figure& figure, const Estimate& estimate) const {
  v1::Measurement measurement = blank(figure);
  const bool share = figure.metric.kind == MetricKind::kShare;
  measurement.set_status(v1::STATUS_OK);
  measurement.set_value(estimate.value);
  measurement.set_ci_low(share ? std::max(estimate.low, 0.0) : estimate.low);
  measurement.set_ci_high(share ? std::min(estimate.high, 1.0) : estimate.high);
  measurement.set_samples(static_cast<std::uint32_t>(estimate.samples));
  measurement.set_converged(is_tight(estimate, tolerance(), tolerance_floor(figure.metric)));
  return measurement;
}

void Bench::report(const Figure& figure, const Estimate& estimate, bool may_converge) {
  if (!wants(figure)) return;
  v1::Measurement measurement = measured(figure, estimate);
  if (!may_converge) measurement.set_converged(false);
  emit(measurement);
}

void Bench::emit(const v1::Measurement& measurement) {
  reported_.insert(series_key(measurement));
  measured_any_ = true;
  measured_headline_ = measured_headline_ || measurement.headline();
  reporter_.report(measurement);
}

void Bench::report(const Figure& figure, const Fault& fault) {
  if (!wants(figure)) return;
  if (fault.is_shortage()) weigh_shortage(figure, fault);
  const Fault located = fault.prefixed(describe(figure) + ": ");
  if (!worst_ || gravity(fault) > gravity(*worst_)) worst_ = located;
  const bool is_error = fault.status() == v1::STATUS_FAILED && !fault.is_withheld();
  if (!figure.headline.empty() && !fault.is_withheld()) {
    std::optional<Fault>& first = is_error ? headline_error_ : headline_unsupported_;
    if (!first) first = located;
  }
  v1::Measurement measurement = blank(figure);
  measurement.set_status(fault.status());
  measurement.set_reason(fault.what());
  if (fault.is_withheld()) measurement.set_withheld(true);
  reported_.insert(series_key(measurement));
  reporter_.report(measurement);
}

void Bench::weigh_shortage(const Figure& figure, const Fault& fault) {
  // The buffer that was refused may be only the last straw, so the figure's own size comes first.
  const auto labelled = figure.variant.labels().find(kSize.name);
  Bytes size = latest_size_ != 0 ? latest_size_ : fault.size();
  if (size == 0) size = largest_device_buffer(limits_);
  if (labelled != figure.variant.labels().end()) size = parse_size(labelled->second);
  const std::optional<Bytes> smaller = step_below(std::min(size, limits_.max_allocation));
  refused_little_ = refused_little_ || !smaller;
  const bool needed = !figure.headline.empty() || !measured_any_;
  // Starting over must not make wrong data go away.
  const bool corrupt = worst_ && worst_->status() == v1::STATUS_CORRUPT;
  if (!stops_at_shortage_ || !needed || corrupt) return;
  shortage_ = {describe(figure) + ": " + fault.what(), refused_little_ ? std::nullopt : smaller};
}

void Bench::attempt(const Figure& figure, const std::function<void()>& work) {
  if (shortage_) return;
  reporter_.begin(describe(figure));
  if (const std::optional<Fault> fault = step(describe(figure), work)) report(figure, *fault);
}

void Bench::leave_only_extras(const std::vector<Figure>& extras) {
  if (verdict()) return;
  only_extras_left_ = true;
  for (const Figure& figure : extras) {
    if (wants(figure)) reporter_.announce_extra(blank(figure));
  }
}

void Bench::note(const std::string& text) {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(text);
}

std::optional<Fault> Bench::verdict() const {
  if (only_extras_left_) return std::nullopt;
  // A device that has memory for no figure at all is broken, whatever its driver calls it.
  if (worst_ && worst_->is_shortage() && !measured_any_)
    return Fault(v1::STATUS_FAILED, worst_->what());
  if (worst_ && (worst_->status() == v1::STATUS_CORRUPT || !measured_any_)) return worst_;
  if (!measured_any_) return unsupported("none of its variants matches --where");
  if (headline_error_) return headline_error_;
  return measured_headline_ ? std::nullopt : headline_unsupported_;
}

}  // namespace clbench
