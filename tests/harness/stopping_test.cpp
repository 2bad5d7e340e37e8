#include "server/harness/stopping.h"

#include <gmock/gmock.h>

#include <random>

#include "server/harness/statistics.h"

namespace clbench {
namespace {

using namespace std::chrono_literals;

using enum Precision;

TEST(Stopping, TakesTheFewestSamplesWhateverTheyCost) {
  const StoppingRule rule{3, 2s, 250ms, 1s};
  EXPECT_TRUE(wants_more(rule, 2, 60s, kTight));
  EXPECT_FALSE(wants_more(rule, 3, 60s, kRough));
}

TEST(Stopping, HasPatienceOnlyForTwoMoreSamplesOfARoughFigure) {
  const StoppingRule rule{3, 2s, 250ms, 1s};
  EXPECT_FALSE(wants_more(rule, 3, 1.5s, kFirm));
  EXPECT_TRUE(wants_more(rule, 4, 1.5s, kRough));
  EXPECT_FALSE(wants_more(rule, 5, 1.5s, kRough));
}

TEST(Stopping, EndsEarlyOnlyWhenTightAndPastABurst) {
  const StoppingRule rule{3, 0s, 250ms, 1s};
  EXPECT_TRUE(wants_more(rule, 50, 10ms, kTight));
  EXPECT_TRUE(wants_more(rule, 50, 500ms, kFirm));
  EXPECT_FALSE(wants_more(rule, 50, 500ms, kTight));
}

TEST(Stopping, JudgesARatioNearZeroByItsDifference) {
  EXPECT_EQ(precision_of({0.02, -0.05, 0.09, 3}, 0.015, 2), kFirm);
  EXPECT_EQ(precision_of({0.02, -0.2, 0.24, 3}, 0.015, 2), kRough);
  EXPECT_EQ(precision_of({0.02, 0.01, 0.04, 3}, 0.015, 0), kRough);
}

TEST(Stopping, AtTheFirstFirmIntervalKeepsItHonest) {
  constexpr int kFigures = 4000;
  const StoppingRule rule{3, 2s};
  std::mt19937 random(5);
  for (const double scatter : {0.01, 0.04, 0.07, 0.1, 0.15, 0.3}) {
    std::lognormal_distribution<double> draw(0, scatter);
    double covered = 0;
    for (int figure = 0; figure < kFigures; ++figure) {
      std::vector samples = {draw(random), draw(random)};
      Estimate estimate;
      do {
        samples.push_back(draw(random));
        estimate = estimate_median(samples);
      } while (wants_more(rule, samples.size(), 1s, precision_of(estimate, 0.015, 0)));
      if (estimate.low <= 1 && estimate.high >= 1) covered += 1.0 / kFigures;
    }
    EXPECT_GE(covered, 0.94) << scatter;
  }
}

// As in a standard run, with samples that cost as much as 128 MiB over PCIe 5.0.
constexpr NarrowingRule kRule{0.015, 50ms, 100ms, 200ms};
constexpr Seconds kCost = 2500us;

struct Outcome {
  double converged = 0;
  double covered = 0;
  Seconds mean_time{0};
  Seconds longest{0};
};

// Narrows many figures whose true median is 1.
Outcome narrow_many(double scatter) {
  constexpr int kFigures = 400;
  std::mt19937 random(11);
  std::lognormal_distribution<double> draw(0, scatter);
  Outcome outcome;
  for (int figure = 0; figure < kFigures; ++figure) {
    std::vector<double> samples;
    const auto spent = [&] { return kCost * static_cast<double>(samples.size()); };
    for (std::size_t more = kFewestForRanks; more > 0;) {
      for (; more > 0; --more) samples.push_back(draw(random));
      more = further_samples(kRule, samples, 0, spent());
    }
    const Estimate estimate = estimate_median(samples);
    if (is_tight(estimate, kRule.tolerance)) outcome.converged += 1.0 / kFigures;
    if (estimate.low <= 1 && estimate.high >= 1) outcome.covered += 1.0 / kFigures;
    outcome.mean_time += spent() / kFigures;
    outcome.longest = std::max(outcome.longest, spent());
  }
  return outcome;
}

TEST(Narrowing, LeavesATightFigureAlone) {
  EXPECT_EQ(further_samples(kRule, {1, 1.01, 0.99, 1, 1, 1}, 0, 1ms), 0);
  EXPECT_EQ(further_samples(kRule, {0.01, 0.02, 0.03, 0.01, 0.02, 0.03}, 2, 1ms), 0);
}

TEST(Narrowing, OutlastsAStallEvenPastTheBudget) {
  EXPECT_EQ(further_samples(kRule, {1, 1.001, 0.999, 1, 1, 0.5}, 0, 60ms), 1);
  EXPECT_EQ(further_samples(kRule, {1, 1.001, 0.999, 1, 1, 0.5}, 0, 600ms), 1);
  EXPECT_EQ(further_samples(kRule, {1, 1, 1, 1, 1, 1, 0.5, 0.5, 0.5, 0.5, 1}, 0, 600ms), 0);
  EXPECT_EQ(further_samples({0.015, 50ms}, {1, 1.001, 0.999, 1, 1, 0.5}, 0, 60ms), 0);
}

TEST(Narrowing, ReachesForAFigureThatTheBudgetCannotMakeTight) {
  // About 33 samples are needed, and the budget buys 20.
  const Outcome outcome = narrow_many(0.035);
  EXPECT_GT(outcome.converged, 0.75);
  EXPECT_LE(outcome.longest, kRule.most + 1.01 * kCost);
}

TEST(Narrowing, SpendsOnlyTheBudgetOnAHopelessFigure) {
  EXPECT_LT(narrow_many(0.2).mean_time, 1.1 * kRule.budget);
}

TEST(Narrowing, StoppingWhenTightKeepsIntervalsHonest) {
  for (const double scatter : {0.005, 0.02, 0.035, 0.06, 0.2})
    EXPECT_GE(narrow_many(scatter).covered, 0.92) << scatter;
}

TEST(Narrowing, EndsOnSamplesThatCostNothingOrAreAllZero) {
  std::vector<double> samples = {0, 0, 0, 0, 0, 1};
  while (const std::size_t more = further_samples(kRule, samples, 0, 0s)) {
    for (std::size_t i = 0; i < more; ++i) samples.push_back(samples.size() % 2 == 0 ? 0 : 1);
    ASSERT_LE(samples.size(), 5000);
  }
  EXPECT_EQ(samples.size(), 5000);
}

}  // namespace
}  // namespace clbench
