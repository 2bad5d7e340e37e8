#include "server/harness/stopping.h"

#include <algorithm>
#include <cmath>

#include "common/model/statistics.h"
#include "server/harness/statistics.h"

namespace clbench {
namespace {

constexpr std::size_t kMostSamples = 5000;

// How many samples like these would give their median a 95% interval of this half-width. The
// median absolute deviation lets a stall pass, as the interval does once there are enough.
double samples_needed(std::vector<double> samples, double half_width) {
  // For normal samples: 1.96 standard errors, each sqrt(pi / 2) times a mean's, and a standard
  // deviation of 1.4826 such deviations.
  constexpr double kDeviations = 1.96 * 1.2533 * 1.4826;
  const double middle = median(samples);
  for (double& sample : samples) sample = std::abs(sample - middle);
  return std::pow(kDeviations * median(samples) / half_width, 2);
}

}  // namespace

Precision precision_of(const Estimate& estimate, double tolerance, double floor) {
  constexpr double kFirmWidth = 0.3;
  if (is_tight(estimate, tolerance, floor)) return Precision::kTight;
  const double scale = std::max(std::abs(estimate.value), floor / 2);
  return estimate.high - estimate.low <= kFirmWidth * scale ? Precision::kFirm : Precision::kRough;
}

bool wants_more(const StoppingRule& rule, std::size_t samples, Seconds spent, Precision least) {
  if (samples < rule.fewest_samples) return true;
  if (least == Precision::kRough && samples < rule.fewest_samples + 2 && spent < rule.patience)
    return true;
  if (samples >= kMostSamples) return false;
  return spent < rule.shortest || (least != Precision::kTight && spent < rule.budget);
}

std::size_t next_look(std::size_t samples) { return samples + samples / 3; }

std::size_t further_samples(const NarrowingRule& rule, const std::vector<double>& samples,
                            double floor, Seconds spent) {
  const std::size_t taken = samples.size();
  const Estimate estimate = estimate_median(samples);
  if (taken >= kMostSamples || is_tight(estimate, rule.tolerance, floor)) return 0;
  const Seconds each = std::max(spent / static_cast<double>(taken), Seconds(1e-9));
  const double needed =
      samples_needed(samples, rule.tolerance * std::max(std::abs(estimate.value), floor));
  // From nine samples on, the interval leaves out a stray one.
  constexpr double kFew = 4;
  const bool near = rule.reach > Seconds(0) &&
                    needed - static_cast<double>(taken) <= std::max(rule.reach / each, kFew);
  const Seconds allowed = near ? std::max(rule.most, (kFewestForRanks + kFew) * each) : rule.budget;
  const double affordable = std::max(0.0, std::ceil((allowed - spent) / each));
  // These samples are dearer than most, so the looks are closer.
  return std::min({static_cast<std::size_t>(affordable), std::max<std::size_t>(1, taken / 6),
                   kMostSamples - taken});
}

}  // namespace clbench
