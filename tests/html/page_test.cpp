#include "client/html/page.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "client/html/comparison.h"
#include "client/html/detail.h"
#include "client/html/summary.h"
#include "client/html/trends.h"
#include "proto/support/text.h"
#include "tests/dashboard/sample_lab.h"
#include "tests/dashboard/web.h"

namespace clbench::html {
namespace {

using test::Json;
using test::SampleLab;
using testing::HasSubstr;
using testing::Not;

std::vector<std::size_t> outliers_of(const std::vector<double>& values, bool is_ratio = false) {
  std::vector<std::size_t> indexes;
  const auto deviations = find_outliers(values, is_ratio);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (deviations[i]) indexes.push_back(i);
  }
  return indexes;
}

TEST(Outliers, FindsTheOneSlowDeviceAndSaysByHowMuch) {
  const std::vector<double> values = {50, 50, 25, 50, 51};
  EXPECT_THAT(outliers_of(values), testing::ElementsAre(2));
  EXPECT_NEAR(find_outliers(values, false)[2]->amount, -0.5, 1e-9);
}

TEST(Outliers, NeedFourPeers) { EXPECT_THAT(outliers_of({50, 50, 5}), testing::IsEmpty()); }

TEST(Outliers, IgnoreASmallGapAmongSteadyPeersAndALargeOneAmongNoisyPeers) {
  EXPECT_THAT(outliers_of({50, 50, 50, 47}), testing::IsEmpty());
  EXPECT_THAT(outliers_of({30, 40, 50, 60, 70}), testing::IsEmpty());
}

TEST(Outliers, JudgeRatiosByDifference) {
  EXPECT_THAT(outliers_of({0.001, 0.001, 0.001, 0.02}, true), testing::IsEmpty());
  EXPECT_THAT(outliers_of({1, 0.98, 0.99, 0}, true), testing::ElementsAre(3));
}

TEST(Outliers, AreRareInAHealthyFleetAtAnySpread) {
  std::mt19937 random(1);
  for (const double spread : {0.002, 0.04, 0.36}) {
    std::vector<double> values(1000);
    for (double& value : values) value = std::lognormal_distribution(20.0, spread)(random);
    EXPECT_LE(outliers_of(values).size(), 2U) << spread;
  }
}

TEST(Comparison, HoldsADeviceOnlyAgainstItsOwnModel) {
  const v1::Report report = SampleLab{}.report(9);
  const Comparison comparison = compare_devices(report);
  ASSERT_EQ(comparison.columns.front().title, "h2d pinned");
  for (const Row& row : comparison.rows) {
    EXPECT_EQ(row.cells.front().deviation.has_value(), row.host_index == 2) << row.host_index;
  }
}

TEST(Comparison, DoesNotShadeAContendedResultOrAnotherProfile) {
  v1::Report report = SampleLab{}.report(9);
  v1::BenchmarkResult& slow = *report.mutable_hosts(2)->mutable_devices(0)->mutable_benchmarks(0);
  slow.set_contended(true);
  EXPECT_FALSE(compare_devices(report).rows[2].cells[0].deviation);
  slow.set_contended(false);
  slow.set_profile(v1::PROFILE_QUICK);
  EXPECT_FALSE(compare_devices(report).rows[2].cells[0].deviation);
}

TEST(Comparison, KeepsABenchmarksColumnsTogether) {
  v1::Report report = SampleLab{}.report(0);
  auto& first = *report.mutable_hosts(0)->mutable_devices(0)->mutable_benchmarks(0);
  first.mutable_measurements()->DeleteSubrange(5, 25);
  const Comparison comparison = compare_devices(report);
  ASSERT_EQ(comparison.columns.size(), 10U);
  for (int i = 0; i < 6; ++i) EXPECT_EQ(comparison.columns[i].benchmark, "transfer");
}

TEST(Summary, GivesEachEmptyCellAReason) {
  v1::Report report = SampleLab{}.report(0);
  v1::BenchmarkResult& crashed =
      *report.mutable_hosts(0)->mutable_devices(0)->mutable_benchmarks(0);
  crashed.clear_measurements();
  crashed.set_status(v1::STATUS_TIMED_OUT);
  crashed.set_error("hung in clFinish");
  report.mutable_hosts()->SwapElements(0, 1);
  const Json devices = Json(summary_json(report, nullptr))["devices"];
  EXPECT_EQ(devices[1]["cells"][0]["status"].text(), "timed out");
  EXPECT_EQ(devices[1]["problems"][0].text(), "transfer timed out: hung in clFinish");
  EXPECT_EQ(devices[3]["cells"][6]["reason"].text(), "the device has one queue");
}

TEST(PageJson, CarriesAnyBytesAsCleanTextWithNoMarkup) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = trial % 2 == 0 ? test::kMarkup : "";
    while (random() % 16 != 0) text += static_cast<char>(random());
    const std::string json = JsonWriter().begin_array().text(text).end_array().take();
    EXPECT_THAT(json, Not(HasSubstr("<")));
    EXPECT_EQ(Json(json)[0].text(), clean_text(text));
  }
}

TEST(PageJson, WritesNullForWhatIsNoNumber) {
  EXPECT_EQ(JsonWriter().begin_array().figure(NAN).figure(INFINITY).figure(48.61e9).take(),
            "[null,null,4.861e+10");
}

TEST(Page, ListsAlertsAsTextForAReaderWithoutScripts) {
  v1::CheckReport check;
  check.add_alerts()->set_message("a <b> & c");
  const std::string page = render_page(SampleLab{}.report(0), {.check = &check});
  EXPECT_THAT(page, HasSubstr("a &lt;b> &amp; c</li>"));
  EXPECT_THAT(page, HasSubstr("connect-src 'none'"));
}

TEST(Trends, CoverHeadlinesAndAlertedFiguresWithTheirDrivers) {
  const test::TempFolder folder;
  const SampleLab lab{.hosts = 3, .nights = 5};
  lab.record(folder / "history.db");
  const history::Store store(folder / "history.db", history::Access::kRead);
  const v1::Host host = lab.host(4, 2);
  const v1::Measurement& small = host.devices(0).benchmarks(0).measurements(0);
  v1::CheckReport check;
  v1::Alert& alert = *check.add_alerts();
  alert.set_host(host.name());
  alert.set_device_id(test::kSampleDevice);
  alert.set_benchmark("transfer");
  alert.set_metric(small.metric());
  *alert.mutable_labels() = small.labels();

  const Json result = Json(device_document(
      host, host.devices(0), {&check, trends_from(store, 4)}))["detail"]["results"][0];
  ASSERT_EQ(result["occasions"].size(), 4);
  EXPECT_EQ(result["occasions"][1][1].text(), "1.0");
  EXPECT_EQ(result["occasions"][2][1].text(), "2.0");
  ASSERT_EQ(result["trends"].size(), 7);
  EXPECT_NEAR(result["trends"][0]["values"][3].number() / small.value(), 1, 1e-3);
}

}  // namespace
}  // namespace clbench::html
