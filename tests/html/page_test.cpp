#include "client/html/page.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "client/analysis/check.h"
#include "client/html/comparison.h"
#include "client/html/detail.h"
#include "common/text/text.h"
#include "tests/dashboard/sample_lab.h"
#include "tests/dashboard/web.h"

namespace clbench::html {
namespace {

using test::Json;
using test::SampleLab;
using testing::HasSubstr;
using testing::Not;

// The hosts, by position, whose first figure is shaded.
std::vector<int> shaded(const v1::Report& report, AlertedFigures figures) {
  std::vector<int> hosts;
  for (const Row& row : compare_devices(report, figures).rows) {
    if (row.cells.front().alerted != nullptr) hosts.push_back(row.host_index);
  }
  return hosts;
}

std::vector<int> shaded(const v1::Report& report) {
  return shaded(report, analysis::alerted_figures(report));
}

v1::BenchmarkResult& slow_result(v1::Report& report) {
  return *report.mutable_hosts(2)->mutable_devices(0)->mutable_benchmarks(0);
}

// The slow device has the same link as its peers.
v1::Report with_outlier() {
  v1::Report report = SampleLab{}.report(9);
  *slow_result(report).mutable_context() = report.hosts(0).devices(0).benchmarks(0).context();
  return report;
}

TEST(Shading, HoldsADeviceAgainstItsOwnModelAndSaysByHowMuch) {
  const v1::Report report = with_outlier();
  EXPECT_THAT(shaded(report), testing::ElementsAre(2));
  const Json cell = Json(
      summary_json(report, nullptr, analysis::alerted_figures(report)))["devices"][2]["cells"][0];
  EXPECT_NEAR(cell["deviation"].number(), -0.5, 0.05);
}

TEST(Shading, SparesWhatRaisesNoAlert) {
  const std::vector<std::function<void(v1::BenchmarkResult&)>> edits = {
      [](auto& result) { result.set_contended(true); },
      [](auto& result) { result.set_profile(v1::PROFILE_QUICK); },
      [](auto& result) { result.mutable_context()->mutable_link()->set_width(4); },
      [](auto& result) {
        for (auto& each : *result.mutable_measurements()) each.set_value(each.value() * 5);
      }};
  for (const auto& edit : edits) {
    v1::Report report = with_outlier();
    edit(slow_result(report));
    EXPECT_THAT(shaded(report), testing::IsEmpty());
  }
}

TEST(Shading, FollowsTheCheckOfAHistoryAndEndsWithItsAlert) {
  const test::TempFolder folder;
  const SampleLab lab;
  lab.record(folder / "history.db");
  history::Store store(folder / "history.db", history::Access::kWrite);
  const v1::Report report = lab.report(9);
  const analysis::Judgement judgement = analysis::check(store);
  ASSERT_EQ(judgement.alerts.size(), 1);
  EXPECT_THAT(shaded(report, judgement.figures), testing::ElementsAre(2));
  // Another night's figure is not the one that was judged.
  EXPECT_THAT(shaded(SampleLab{}.report(0), judgement.figures), testing::IsEmpty());

  store.accept(judgement.alerts.front().alert, std::chrono::system_clock::now());
  EXPECT_THAT(shaded(report, analysis::check(store).figures), testing::IsEmpty());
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
    const std::string json = page_json(boost::json::array(1, boost::json::value(text)));
    EXPECT_THAT(json, Not(HasSubstr("<")));
    EXPECT_EQ(Json(json)[0].text(), clean_text(text));
  }
}

TEST(PageJson, WritesNullForWhatIsNoNumber) {
  EXPECT_EQ(
      page_json(json::array{figure(NAN, "s"), figure(INFINITY, "s"), figure(48.6149e9, "B/s")}),
      "[null,null,4.861E10]");
}

TEST(PageJson, KeepsTheDigitsThatDecideHowAFigureIsPrinted) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 5000; ++trial) {
    const double value = std::pow(10, std::uniform_real_distribution(-7.0, 14.0)(random));
    for (const char* unit : {"s", "B/s", "B", "ratio"})
      ASSERT_EQ(format_value(figure(value, unit).as_double(), unit), format_value(value, unit));
  }
}

TEST(Page, ShowsTheCauseOfAnErrorAsText) {
  EXPECT_THAT(render_error_page(test::kMarkup, false), Not(HasSubstr("<img")));
}

TEST(Page, ListsAlertsAsTextForAReaderWithoutScripts) {
  v1::CheckReport check;
  check.add_alerts()->set_message("a <b> & c");
  const std::string page = render_page(SampleLab{}.report(0), {.check = &check});
  EXPECT_THAT(page, HasSubstr("a &lt;b&gt; &amp; c</li>"));
  EXPECT_THAT(page, HasSubstr("connect-src 'none'"));
}

TEST(Trends, CoverHeadlinesAndAlertedFiguresWithTheirChanges) {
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
  EXPECT_EQ(result["occasions"][1].size(), 3);
  EXPECT_EQ(result["occasions"][2][3].text(), "driver 1.0 -> 2.0");
  EXPECT_EQ(result["occasions"][2][4].text(), "link x16 -> x8");
  ASSERT_EQ(result["trends"].size(), 7);
  EXPECT_NEAR(result["trends"][6]["values"][3].number() / small.value(), 1, 1e-3);
}

}  // namespace
}  // namespace clbench::html
