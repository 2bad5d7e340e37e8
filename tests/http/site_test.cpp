#include "client/http/site.h"

#include <gmock/gmock.h>

#include <random>

#include "client/http/api.h"
#include "client/http/overview.h"
#include "common/model/json.h"
#include "common/text/errors.h"
#include "common/text/text.h"
#include "tests/dashboard/sample_lab.h"
#include "tests/dashboard/web.h"

namespace clbench::http {
namespace {

using test::Json;
using test::SampleLab;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Routes : public testing::Test {
 protected:
  Json json(const std::string& target) {
    const Response response = site_.get(target);
    EXPECT_EQ(response.status, Status::kOk) << target << ": " << response.body;
    return Json(response.body);
  }

  // One field of every item of a list, over all of its pages.
  std::vector<std::string> walk(const std::string& path, std::string query, const std::string& list,
                                const std::string& field) {
    std::vector<std::string> values;
    while (!query.empty()) {
      const Json page = json(path + query);
      for (int i = 0; i < page[list].size(); ++i) values.push_back(page[list][i][field].text());
      query = page["page"]["next"].text();
    }
    return values;
  }

  test::TempFolder folder_;
  std::string file_ = folder_ / "history.db";
  Site site_{{.history = file_, .tls = {.insecure = true}}};
};

TEST_F(Routes, AllAnswerBeforeAnyHistoryExistsAndCreateNone) {
  EXPECT_EQ(json("/api/v1/latest")["hosts"].size(), 0);
  EXPECT_EQ(json("/api/v1/runs")["runs"].size(), 0);
  EXPECT_EQ(json("/api/v1/history")["series"].size(), 0);
  EXPECT_EQ(json("/api/v1/alerts")["alerts"].size(), 0);
  EXPECT_EQ(site_.get("/").status, Status::kOk);
  EXPECT_THAT(site_.get("/metrics").body, HasSubstr("clbench_last_run_timestamp_seconds 0\n"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));

  SampleLab{.hosts = 1, .nights = 1}.record(file_);
  EXPECT_TRUE(test::eventually([&] { return json("/page/summary")["devices"].size() == 1; }));
}

TEST_F(Routes, FilterByHostDeviceBenchmarkMetricAndTime) {
  SampleLab{.nights = 3}.record(file_);
  const auto hosts = [&](const std::string& query) {
    return walk("/api/v1/latest", query, "hosts", "name");
  };
  EXPECT_THAT(hosts("?host=lab-[01,03],lab-05&host=lab-08&limit=3"),
              ElementsAre("lab-01", "lab-03", "lab-05", "lab-08"));
  EXPECT_THAT(hosts("?device=GPU+B"), ElementsAre("lab-04", "lab-08"));
  EXPECT_THAT(hosts("?since=10m"), ElementsAre());
  for (const std::string query : {"benchmark=launch", "metric=round_trip"}) {
    const Json results = json("/api/v1/latest?" + query)["hosts"][0]["devices"][0]["benchmarks"];
    ASSERT_EQ(results.size(), 1);
    EXPECT_EQ(results[0]["name"].text(), "launch");
  }
  EXPECT_EQ(json("/page/summary?host=lab-02")["devices"].size(), 1);
  EXPECT_THAT(walk("/api/v1/runs", "?since=2d", "runs", "run_id"),
              ElementsAre("night-2", "night-1"));
}

TEST_F(Routes, PageThroughEveryItemOnce) {
  SampleLab{.hosts = 23, .nights = 3}.record(file_);
  EXPECT_THAT(walk("/api/v1/runs", "?limit=2", "runs", "run_id"),
              ElementsAre("night-2", "night-1", "night-0"));
  const auto hosts = walk("/api/v1/runs/night-1", "?limit=12&benchmark=launch", "hosts", "name");
  EXPECT_EQ(hosts.size(), 23U);
  EXPECT_EQ(walk("/api/v1/history", "?limit=20&points=10000&benchmark=launch", "series", "host"),
            hosts);
  EXPECT_THAT(site_.get("/api/v1/runs?limit=2").headers,
              ElementsAre(testing::Pair("X-Total-Count", "3"),
                          testing::Pair("Link", "<?limit=2&offset=2>; rel=\"next\"")));
  EXPECT_EQ(json("/api/v1/latest?offset=99")["page"]["total"].number(), 23);
}

TEST_F(Routes, EndAPageEarlyOnceItIsLarge) {
  SampleLab lab{.hosts = 2, .nights = 1};
  v1::Report report = lab.report(0);
  lab.padding = api::kPageFigures;
  *report.mutable_hosts(0) = lab.host(0, 0);
  history::Store(file_, history::Access::kWrite).import(report);
  EXPECT_THAT(site_.get("/api/v1/latest").headers,
              testing::Contains(testing::Pair("Link", "<?offset=1>; rel=\"next\"")));
}

TEST_F(Routes, GiveARunInTheShapeThatImportReads) {
  const SampleLab lab{.hosts = 2, .nights = 2};
  lab.record(file_);
  v1::Report report;
  from_json(site_.get("/api/v1/runs/previous").body, report);
  EXPECT_EQ(report.run_id(), "night-0");
  EXPECT_DOUBLE_EQ(report.hosts(1).devices(0).benchmarks(0).measurements(0).value(),
                   lab.host(0, 1).devices(0).benchmarks(0).measurements(0).value());
}

TEST_F(Routes, GiveOneSeriesOverTime) {
  SampleLab{.hosts = 3, .nights = 4}.record(file_);
  const Json series =
      json("/api/v1/history?host=lab-03&where=direction=h2d,memory=pinned,size=256MiB&points=3")
          ["series"];
  ASSERT_EQ(series.size(), 1);
  ASSERT_EQ(series[0]["points"].size(), 3);
  EXPECT_EQ(series[0]["points"][2]["driver_version"].text(), "2.0");
}

TEST_F(Routes, GiveAlertsThatFollowTheInventory) {
  SampleLab{}.record(file_);
  EXPECT_EQ(json("/api/v1/alerts")["alerts"][0]["host"].text(), "lab-03");
  EXPECT_EQ(json("/api/v1/alerts?host=lab-01")["alerts"].size(), 0);

  Site site({.history = file_,
             .inventory = folder_.write("hosts", "lab-01\nlab-09\n"),
             .tls = {.insecure = true}});
  const Json alerts = Json(site.get("/api/v1/alerts").body)["alerts"];
  ASSERT_EQ(alerts.size(), 1);
  EXPECT_EQ(alerts[0]["kind"].text(), "missing");
  EXPECT_THAT(site.get("/metrics").body, HasSubstr("clbench_host_expected{host=\"lab-02\"} 0\n"));
  EXPECT_EQ(Json(site.get("/api/v1/alerts?offset=1").body)["alerts"].size(), 0);
}

TEST_F(Routes, NameTheCauseOfABadQuery) {
  const std::pair<const char*, const char*> cases[] = {
      {"/api/v1/latest?hots=a", "did you mean 'host'"},
      {"/api/v1/latest?since=yesterday", "'since'"},
      {"/api/v1/runs?limit=0", "from 1 to 1000"},
      {"/api/v1/runs?limit=1001", "from 1 to 1000"},
      {"/api/v1/runs?offset=-1", "'offset'"},
      {"/api/v1/runs?limit=1&limit=2", "twice"},
      {"/api/v1/history?where=pinned", "memory=pinned"},
      {"/api/v1/alerts?host=", "no value"},
      {"/api/v1/alerts?host=lab-[1", "no closing ]"},
      {"/metrics?limit=5", "unknown parameter 'limit'"},
      {"/metrics?device=100%", "%25"},
  };
  for (const auto& [target, cause] : cases) {
    const Response response = site_.get(target);
    EXPECT_EQ(response.status, Status::kBadRequest) << target;
    EXPECT_THAT(Json(response.body)["error"].text(), HasSubstr(cause));
  }
}

TEST_F(Routes, SayWhatWasNotFound) {
  for (const char* target :
       {"/api/v2/latest", "/api/v1/runs/none", "/../history.db", "/page/device?host=a&device=b"}) {
    EXPECT_EQ(site_.get(target).status, Status::kNotFound) << target;
  }
}

TEST(Target, SurvivesAnyTextAndKeepsItsParametersInTheNextLink) {
  const std::vector<std::string> pieces = {"%", "%2", "%2b", "%00", "&", "=",     "?", "+",
                                           "[", "]",  ",",   "7",   "é", "host=", "/", "since="};
  std::mt19937 random(3);
  int parsed = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = "/?";
    while (random() % 6 != 0) text += pieces[random() % pieces.size()];
    try {
      Target target = parse_target(text);
      const Target next = parse_target(with_offset(target, 5));
      target.parameters.emplace_back("offset", "5");
      EXPECT_EQ(next.parameters, target.parameters) << text;
      parse_query(target, Takes::kPoints, {});
      ++parsed;
    } catch (const UsageError& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
  EXPECT_GT(parsed, 100);
}

std::vector<std::string> series_of(const std::string& metrics) {
  std::vector<std::string> names;
  for (const std::string& line : split(metrics, '\n')) {
    if (line.starts_with("clbench_")) names.push_back(line.substr(0, line.rfind(' ')));
  }
  return names;
}

TEST_F(Routes, ExportHeadlinesUnlessAMetricIsNamed) {
  SampleLab{.hosts = 1, .nights = 1}.record(file_);
  EXPECT_THAT(site_.get("/metrics").body, Not(HasSubstr("size=\"4096\"")));
  EXPECT_THAT(site_.get("/metrics?metric=bandwidth").body, HasSubstr("size=\"4096\""));
}

TEST(Metrics, AreInBaseUnitsAndLeaveOutWhatWasNotMeasured) {
  Overview overview{.report = SampleLab{}.report(9)};
  auto& device = *overview.report.mutable_hosts(0)->mutable_devices(0);
  device.mutable_benchmarks(2)->mutable_measurements(0)->set_value(18e-6);
  const std::string text = render_metrics(overview);
  EXPECT_THAT(text, HasSubstr(R"(clbench_launch_round_trip_seconds{clock="host",)"
                              R"(device="sample/0000:3b:00.0",host="lab-01",method_version="1",)"
                              R"(profile="standard"} 1.8e-05)"));
  EXPECT_THAT(text, HasSubstr(R"(host="lab-03",severity="warning"} 1)"));
  EXPECT_THAT(text, Not(HasSubstr(R"(host="lab-04",method_version="1",profile="standard",)"
                                  R"(queues="two")")));
}

TEST(Metrics, HaveTheSameSeriesEveryNight) {
  const SampleLab lab;
  EXPECT_EQ(series_of(render_metrics({.report = lab.report(0)})),
            series_of(render_metrics({.report = lab.report(1)})));
}

TEST(Metrics, KeepAMeasurementsLabelsApartFromTheirOwn) {
  Overview overview{.report = SampleLab{.hosts = 1}.report(0)};
  auto& result = *overview.report.mutable_hosts(0)->mutable_devices(0)->mutable_benchmarks(2);
  (*result.mutable_measurements(0)->mutable_labels())["host"] = "a\"\n";
  *result.add_measurements() = result.measurements(0);
  EXPECT_THAT(series_of(render_metrics(overview)),
              testing::Contains(HasSubstr(R"(host="lab-01",label_host="a\" ")")).Times(1));
}

}  // namespace
}  // namespace clbench::http
