#include "client/compare/compare.h"

#include <gmock/gmock.h>

#include <random>

#include "client/compare/change.h"
#include "client/compare/pairing.h"
#include "client/render/comparison.h"
#include "common/text/text.h"
#include "tests/render/samples.h"

namespace clbench::compare {
namespace {

using test::add_device;
using test::bandwidth;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Hosts and models.
using Lab = std::vector<std::pair<std::string, std::string>>;

v1::Report report_of(const Lab& lab) {
  v1::Report report;
  for (const auto& [host, model] : lab) add_device(report, host, model, {bandwidth("Pinned", 1e9)});
  return report;
}

std::vector<Pair> pairs_of(const Lab& baseline, const Lab& candidate) {
  const v1::Report before = report_of(baseline);
  const v1::Report after = report_of(candidate);
  return pair_devices(devices_of(before), devices_of(after));
}

v1::Estimate around(double value, double distance) {
  v1::Estimate estimate;
  estimate.set_value(value);
  estimate.set_ci_low(value - distance);
  estimate.set_ci_high(value + distance);
  return estimate;
}

v1::Change judged(const v1::Estimate& baseline, const v1::Estimate& candidate,
                  v1::Better better = v1::BETTER_HIGHER, const std::string& unit = "B/s") {
  v1::Change change;
  *change.mutable_baseline() = baseline;
  *change.mutable_candidate() = candidate;
  change.set_better(better);
  change.set_unit(unit);
  judge(change);
  return change;
}

class TwoRuns : public testing::Test {
 protected:
  v1::CompareReport compared() const {
    return render::compare_report(compare_inputs({{"old.json", old_}, {"new.json", new_}}));
  }
  std::string text() const {
    return render::document_text(
        render::comparison_document(compared(), render::Detail::kHeadlines), {120});
  }

  v1::Report old_;
  v1::Report new_;
  v1::BenchmarkResult& before_ = add_device(old_, "lab-01", "Card", {bandwidth("Pinned", 50e9)});
  v1::BenchmarkResult& after_ = add_device(new_, "lab-01", "Card", {bandwidth("Pinned", 25e9)});
};

TEST(Pairing, PrefersTheSameDeviceThenTheSameModel) {
  EXPECT_THAT(pairs_of({{"a", "X"}, {"b", "X"}, {"c", "Y"}}, {{"d", "X"}, {"a", "X"}, {"e", "Z"}}),
              ElementsAre(Pair{1, 0, v1::PAIRING_SAME_MODEL}, Pair{0, 1, v1::PAIRING_SAME_DEVICE}));
}

TEST(Pairing, LetsOneBaselineServeAllOfItsModel) {
  EXPECT_THAT(pairs_of({{"a", "X"}}, {{"b", "X"}, {"c", "X"}}),
              ElementsAre(Pair{0, 0, v1::PAIRING_SAME_MODEL}, Pair{0, 1, v1::PAIRING_SAME_MODEL}));
}

TEST(Pairing, TakesTheOnlyTwoButDoesNotGuessAmongMore) {
  EXPECT_THAT(pairs_of({{"a", "X"}}, {{"b", "Y"}}), ElementsAre(Pair{0, 0, v1::PAIRING_ONLY_TWO}));
  EXPECT_THAT(pairs_of({{"a", "X"}}, {{"b", "Y"}, {"c", "Z"}}), IsEmpty());
}

TEST(Judge, GivesARatioWithAnInterval) {
  const v1::Change change = judged(around(100, 3), around(50, 2));
  EXPECT_DOUBLE_EQ(change.ratio().value(), 0.5);
  // 3% and 4% in quadrature are 5%.
  EXPECT_NEAR(change.ratio().ci_low(), 0.475, 0.001);
  EXPECT_NEAR(change.ratio().ci_high(), 0.525, 0.001);
  EXPECT_EQ(change.verdict(), v1::VERDICT_WORSE);
}

TEST(Judge, FollowsTheDirectionOfImprovement) {
  EXPECT_EQ(judged(around(2, 0.1), around(1, 0.1), v1::BETTER_LOWER).verdict(), v1::VERDICT_BETTER);
  EXPECT_EQ(judged(around(2, 0.1), around(1, 0.1), v1::BETTER_UNSPECIFIED).verdict(),
            v1::VERDICT_LOWER);
}

TEST(Judge, CannotTellWithinTheNoiseOrBelowTheDriftOfRuns) {
  EXPECT_EQ(judged(around(100, 10), around(110, 10)).verdict(), v1::VERDICT_CANNOT_TELL);
  EXPECT_EQ(judged(around(100, 0), around(100.5, 0)).verdict(), v1::VERDICT_CANNOT_TELL);
}

TEST(Judge, ComparesRatiosByDifference) {
  const v1::Change tiny = judged(around(0.001, 0), around(0.004, 0), v1::BETTER_LOWER, "ratio");
  EXPECT_EQ(tiny.verdict(), v1::VERDICT_CANNOT_TELL);
  const v1::Change large =
      judged(around(-0.02, 0.03), around(0.9, 0.04), v1::BETTER_HIGHER, "ratio");
  EXPECT_FALSE(large.has_ratio());
  EXPECT_NEAR(large.difference().ci_low(), 0.87, 1e-9);
  EXPECT_EQ(large.verdict(), v1::VERDICT_BETTER);
}

TEST(Judge, NeverGivesAnInfiniteRatio) {
  EXPECT_FALSE(judged(around(0, 0), around(1, 0.1)).has_ratio());
  v1::Change change = judged(around(1, 1), around(9, 0.1));
  EXPECT_FALSE(change.ratio().has_ci_high());
  EXPECT_EQ(change.verdict(), v1::VERDICT_CANNOT_TELL);
  EXPECT_EQ(judge(change).value().kind, Obstacle::kNoInterval);
}

TEST(Judge, CoversTheTrueRatio95TimesIn100AndIsSymmetric) {
  std::mt19937 random(11);
  std::normal_distribution<double> noise;
  int covered = 0;
  for (int i = 0; i < 4000; ++i) {
    const v1::Estimate a = around(100 + 2 * noise(random), 1.96 * 2);
    const v1::Estimate b = around(80 + 3 * noise(random), 1.96 * 3);
    const v1::Estimate ratio = judged(a, b).ratio();
    covered += ratio.ci_low() <= 0.8 && 0.8 <= ratio.ci_high() ? 1 : 0;
    ASSERT_NEAR(judged(b, a).ratio().ci_high() * ratio.ci_low(), 1, 1e-9);
  }
  EXPECT_NEAR(covered / 4000.0, 0.95, 0.015);
}

TEST_F(TwoRuns, ShowWhatDiffersInContextBeforeTheRatios) {
  after_.mutable_context()->set_driver_version("2.0");
  test::add_finding(after_, "link-degraded", v1::SEVERITY_WARNING);
  const v1::DevicePair pair = compared().pairs(0);
  ASSERT_EQ(pair.context_size(), 1);
  EXPECT_EQ(pair.context(0).key(), "driver_version");
  EXPECT_THAT(text(), testing::ContainsRegex(
                          "Driver +1.0 +2.0\n.*Pinned, 128 MiB +GB/s +50.0 +25.0 +×0.50 +"
                          "worse \\(0.49..0.51\\)\n.*new finding: link-degraded"));
}

TEST_F(TwoRuns, OfDifferentMethodsHaveNoRatio) {
  after_.set_method_version(2);
  EXPECT_FALSE(compared().pairs(0).changes(0).has_ratio());
  EXPECT_THAT(text(),
              AllOf(HasSubstr("cannot tell"), HasSubstr("method changed from version 1 to 2")));
}

TEST_F(TwoRuns, GetNoVerdictIfOneWasContended) {
  after_.set_contended(true);
  EXPECT_THAT(text(),
              AllOf(HasSubstr("×0.50"), Not(HasSubstr("worse")), HasSubstr("other work ran")));
}

TEST_F(TwoRuns, AreNeverComparedAcrossSizes) {
  (*after_.mutable_measurements(0)->mutable_labels())["size"] = "4096";
  EXPECT_THAT(text(), AllOf(Not(HasSubstr("×")), HasSubstr("A is at 128 MiB and B at 4 KiB")));
}

TEST_F(TwoRuns, NameWhatOnlyOneSideHas) {
  after_.clear_measurements();
  after_.set_status(v1::STATUS_CRASHED);
  add_device(new_, "lab-02", "Other", {bandwidth("Pinned", 1e9)});
  EXPECT_THAT(text(), AllOf(HasSubstr("copy: crashed in the candidate"),
                            HasSubstr("lab-02: Other, card-1, in new.json")));
}

TEST_F(TwoRuns, KeepHostileTextHarmless) {
  test::spoil(old_, test::kHostile);
  test::spoil(new_, test::kHostile);
  const render::Document document = render::comparison_document(compared(), render::Detail::kAll);
  const std::string markup = render::document_html(document) + render::document_markdown(document);
  const std::string csv = render::grid_csv(render::comparison_records(compared()));
  EXPECT_THAT(markup, Not(HasSubstr("<script")));
  EXPECT_THAT(csv, HasSubstr("\nold.json,'=1+1"));
  for (const std::string& line : split(text() + markup + csv, '\n'))
    ASSERT_EQ(line, clean_text(line));
}

TEST(OneRun, ComparesItsLaterDevicesWithItsFirst) {
  const v1::CompareReport report = render::compare_report(
      compare_inputs({{"lab.json", report_of({{"a", "X"}, {"b", "Y"}, {"c", "X"}})}}));
  ASSERT_EQ(report.pairs_size(), 2);
  EXPECT_EQ(report.pairs(1).baseline().host(), "a");
  EXPECT_EQ(report.pairs(1).candidate().host(), "c");
}

}  // namespace
}  // namespace clbench::compare
