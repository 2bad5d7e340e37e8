#include "server/harness/sampling.h"

#include <algorithm>
#include <cmath>

#include "server/harness/stopwatch.h"

namespace clbench {

std::string describe(const Figure& figure) {
  const Labels& labels = figure.variant.labels();
  return figure.metric.name + (labels.empty() ? "" : " " + describe_labels(labels));
}

// A ratio is judged by difference: 0.01 +- 0.01 is as well known as 0.99 +- 0.01.
double tolerance_floor(const Metric& metric) {
  constexpr double kRatioFloor = 2;
  return std::string_view(metric.unit) == unit::kRatio ? kRatioFloor : 0;
}

Sampling::Sampling(const Trial& wanted)
    : trial(&wanted), name(describe(wanted.figures.front())), records(wanted.figures.size()) {}

void Sampling::take() {
  const Stopwatch watch;
  Sample sample = trial->samples.next();
  for (std::size_t i = 0; i < records.size(); ++i) {
    Reading& reading = sample.readings.at(i);
    if (!std::isfinite(reading.value))
      throw Fault(v1::STATUS_FAILED, "the clock did not advance during a sample");
    records[i].values.push_back(reading.value);
    records[i].details = std::move(reading.details);
    if (reading.timeline) records[i].timelines.push_back(*reading.timeline);
  }
  spent += watch.elapsed();
}

bool Sampling::has_headline() const {
  return std::ranges::any_of(trial->figures,
                             [](const Figure& figure) { return !figure.headline.empty(); });
}

Precision Sampling::precision(double tolerance) const {
  for (std::size_t i = 0; !fault && i < records.size(); ++i) {
    const Precision own = precision_of(estimate_median(records[i].values), tolerance,
                                       tolerance_floor(trial->figures[i].metric));
    if (own != Precision::kTight) return i == 0 ? own : Precision::kFirm;
  }
  return Precision::kTight;
}

std::size_t Sampling::further_samples(const NarrowingRule& rule) const {
  std::size_t most = 0;
  for (std::size_t i = 0; !fault && i < records.size(); ++i) {
    const Figure& figure = trial->figures[i];
    if (figure.headline.empty()) continue;
    most = std::max(most, clbench::further_samples(rule, records[i].values,
                                                   tolerance_floor(figure.metric), spent));
  }
  return most;
}

Seconds Sampling::cost() const {
  return spent / static_cast<double>(std::max<std::size_t>(1, records.front().values.size()));
}

}  // namespace clbench
