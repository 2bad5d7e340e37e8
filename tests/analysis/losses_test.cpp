#include "client/analysis/losses.h"

#include <gmock/gmock.h>

#include "tests/scale/alerts/simulation.h"

namespace clbench::analysis {
namespace {

using Numbers = std::vector<double>;

constexpr Limits kLimits{0.3, 0.2, 0.1, 0.08};

TEST(Losses, TheSmallerALossTheLongerItMustLast) {
  const auto standing = [](const Numbers& losses) { return standing_of(losses, kLimits); };
  EXPECT_EQ(standing({0, 0, 0, 0, 0.3}), Standing::kLost);
  EXPECT_EQ(standing({0, 0, 0, 0, 0.29}), Standing::kWatched);
  EXPECT_EQ(standing({0, 0, 0.2, 0, 0.2}), Standing::kLost);
  EXPECT_EQ(standing({0, 0.2, 0, 0, 0.2}), Standing::kWatched);
  EXPECT_EQ(standing({0.1, 0.1, 0, 0.1, 0.1}), Standing::kLost);
  EXPECT_EQ(standing({0, 0.1, 0, 0.1, 0.1}), Standing::kWatched);
  EXPECT_EQ(standing({0, 0, 0, 0, 0.19}), Standing::kSound);
  EXPECT_EQ(standing({1, 1, 1, 1, 0}), Standing::kSound);
}

TEST(Losses, AnAlertOutlastsAMiddlingNightButNotARepair) {
  EXPECT_TRUE(persists(Numbers{0.11, 0.09, 0.1, 0.04}, kLimits));
  EXPECT_FALSE(persists(Numbers{0.11, 0.09, 0.1, 0}, kLimits));
  EXPECT_FALSE(persists(Numbers{0.7, 0.7, 0.7, 0.08}, kLimits));
  EXPECT_FALSE(persists({}, kLimits));
}

TEST(Losses, AChangeVouchesOnlyForTheStepThatCameWithIt) {
  EXPECT_TRUE(follows_change(Numbers{0, 0, 0.15}, 2, kLimits));
  EXPECT_FALSE(follows_change(Numbers{0, 0, 0.14}, 2, kLimits));
  EXPECT_FALSE(follows_change(Numbers{0.1, 0.1, 0.15}, 2, kLimits));
  EXPECT_FALSE(follows_change(Numbers{0, 0, 0, 0, 0.15, 0.15, 0.15}, 1, kLimits));
  EXPECT_FALSE(follows_change(Numbers{0, 0.15, 0.15, 0.15, 0}, 1, kLimits));
  EXPECT_FALSE(follows_change(Numbers{0, 0.07, 0.07, 0.07, 0.07}, 1, kLimits));
}

TEST(Losses, AFaultThatComesBackIsNoSwingUntilItHasGoneTwice) {
  Numbers jumps(20, 0.01);
  jumps.insert(jumps.end(), 3, 0.7);
  EXPECT_EQ(swing_of(jumps), 0.01);
  jumps.push_back(0.7);
  EXPECT_EQ(swing_of(jumps), 0.7);
  EXPECT_EQ(swing_of({0.01, 0.02, 0.2, 0.01}), 0.2);
}

TEST(Losses, PropertiesHoldOnRandomSeries) {
  simulation::Random random(12);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t good = 8 + random.below(10);
    Numbers scores(good + 1 + random.below(27));
    for (std::size_t i = 0; i < scores.size(); ++i)
      scores[i] = 0.02 * random.uniform() - (i < good ? 0 : 0.5);
    const double normal = normal_of(scores);
    ASSERT_NEAR(normal, 0.01, 0.01) << "a fault became normal";
    for (double& score : scores) score = normal - score;
    ASSERT_EQ(onset_of(scores), good);

    // A deeper loss never stands better.
    Numbers losses(1 + random.below(8));
    for (double& loss : losses) loss = 0.1 + 0.1 * random.heavy_tailed(3);
    const Standing before = standing_of(losses, kLimits);
    losses[random.below(losses.size())] += random.uniform();
    ASSERT_GE(standing_of(losses, kLimits), before);
  }
}

TEST(Losses, AFamilyFollowsItsSteadyMembers) {
  std::vector<Weighted> votes = {{-0.5, 1}, {0.01, 10}, {-0.4, 1}, {0, 10}, {-0.6, 1}};
  EXPECT_EQ(agreed_value(votes), 0.01);
  EXPECT_TRUE(std::isnan(agreed_value({})));
}

class Recorded : public testing::TestWithParam<std::string> {};

TEST_P(Recorded, AHealthyCardRaisesNoAlert) {
  EXPECT_EQ(simulation::replay(simulation::read_recording(GetParam())).size(), 0);
}

INSTANTIATE_TEST_SUITE_P(Cards, Recorded, testing::ValuesIn(simulation::recording_names()));

TEST(RecordedNoise, HidesNoPlantedFaultAndAddsNone) {
  const v1::CheckReport report =
      simulation::check_planted_lab(simulation::read_recording("h200-a"), 1);
  EXPECT_TRUE(simulation::has_just_the_planted_faults(report)) << report.alerts_size();
}

}  // namespace
}  // namespace clbench::analysis
