// What goes into the history comes out again.
#include "client/history/store.h"

#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "client/history/packing.h"
#include "common/text/errors.h"
#include "tests/history/nights.h"
#include "tests/support/process.h"

namespace clbench::history {
namespace {

using namespace std::chrono_literals;
using test::device_of;
using test::launch_of;
using test::transfer_of;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class History : public testing::Test {
 protected:
  void import_nights(int count) {
    for (int night = 0; night < count; ++night) store.import(lab.report(night));
  }

  std::vector<std::string> run_ids(const Filter& filter = {}, Page page = {}) const {
    std::vector<std::string> ids;
    const v1::RunList list = store.runs(filter, page);
    for (const v1::RunSummary& run : list.runs()) ids.push_back(run.run_id());
    return ids;
  }

  test::Nights lab{.hosts = 2};
  test::TempFolder folder;
  Store store{folder / "new/folder/history.db", Access::kWrite};
};

using Import = History;
using Prune = History;

TEST_F(History, GivesAReportBackAsItWas) {
  v1::Report report = lab.report(0);
  report.set_command("clbench-client run");
  v1::BenchmarkResult& transfer = transfer_of(report);
  v1::Measurement& skipped = *transfer.add_measurements();
  skipped.set_metric("latency");
  skipped.set_status(v1::STATUS_UNSUPPORTED);
  skipped.set_reason("no SVM");
  (*transfer.mutable_measurements(1)->mutable_details())["threads"] = "8";
  v1::Finding& finding = *transfer.add_findings();
  finding.set_code("pageable-slow");
  finding.set_audience(v1::AUDIENCE_PROGRAMMER);
  *finding.add_evidence() = transfer.measurements(1);
  finding.add_evidence()->set_metric("derived");
  launch_of(report, 1).set_status(v1::STATUS_CRASHED);
  launch_of(report, 1).set_error("in clFinish");
  v1::Host& down = *report.add_hosts();
  down.set_name("a-host-that-sorts-first");
  down.set_status(v1::STATUS_UNREACHABLE);

  store.import(report);
  EXPECT_EQ(serialize(store.run("night-0")->report), serialize(report));
  EXPECT_EQ(store.runs().runs(0).failed_hosts(), 2);
}

TEST_F(History, KeepsHostsInTheirOrderWhicheverFinishesFirst) {
  const v1::Report report = lab.report(0);
  store.record(report, report.hosts(1), {.position = 1});
  store.record(report, report.hosts(0), {.position = 0});
  EXPECT_EQ(serialize(store.run("night-0")->report), serialize(report));
}

TEST_F(History, NamesRunsByIdPrefixOrAge) {
  import_nights(12);
  store.pin("night-3");
  EXPECT_EQ(store.resolve("latest"), "night-11");
  EXPECT_EQ(store.resolve("previous"), "night-10");
  EXPECT_EQ(store.resolve("latest~4"), "night-7");
  EXPECT_EQ(store.resolve("baseline"), "night-3");
  EXPECT_EQ(store.resolve("night-1"), "night-1");
  EXPECT_THAT([&] { store.resolve("night"); }, ThrowsMessage<UsageError>(HasSubstr("several")));
  EXPECT_THAT([&] { store.resolve("latest~12"); }, ThrowsMessage<UsageError>(HasSubstr("no run")));
}

TEST_F(History, ListsRunsNewestFirstByFilterAndPage) {
  for (const int night : {2, 0, 3}) store.import(lab.report(night));
  store.import(test::Nights{.hosts = 1}.report(1));
  EXPECT_THAT(run_ids(), ElementsAre("night-3", "night-2", "night-1", "night-0"));
  EXPECT_THAT(run_ids({}, {.offset = 1, .limit = 2}), ElementsAre("night-2", "night-1"));
  EXPECT_THAT(run_ids({.hosts = {"lab-2"}}), ElementsAre("night-3", "night-2", "night-0"));
  EXPECT_THAT(run_ids({.since = lab.time(2)}), ElementsAre("night-3", "night-2"));
}

TEST_F(History, ShowsAFigureOverTimeWithWhatChanged) {
  import_nights(2);
  v1::Report last = lab.report(2);
  device_of(last).set_driver_version("2.0");
  launch_of(last).set_contended(true);
  store.import(last);

  const v1::SeriesList list = store.series({.hosts = {"lab-1"}, .metric = "round_trip"});
  ASSERT_EQ(list.series_size(), 1);
  const auto& points = list.series(0).points();
  ASSERT_EQ(points.size(), 3);
  EXPECT_EQ(points[0].run_id(), "night-0");
  EXPECT_TRUE(points[1].comparable());
  EXPECT_FALSE(points[2].comparable());
  EXPECT_EQ(points[2].value(), launch_of(last).measurements(0).value());
  EXPECT_THAT(points[2].changes(), ElementsAre("driver 1.0 -> 2.0"));
}

TEST_F(History, StartsANewSeriesForAnotherProfileOrMethod) {
  import_nights(1);
  v1::Report quick = lab.report(1);
  launch_of(quick).set_profile(v1::PROFILE_QUICK);
  store.import(quick);
  v1::Report revised = lab.report(2);
  launch_of(revised).set_method_version(2);
  store.import(revised);
  EXPECT_EQ(store.series({.hosts = {"lab-1"}, .metric = "round_trip"}).total(), 3);
  EXPECT_EQ(store.series({.hosts = {"lab-2"}, .metric = "round_trip"}).total(), 1);
}

TEST_F(History, LatestKeepsAWholeResultBeforeANarrowedOne) {
  import_nights(1);
  v1::Report noon = lab.report(1);
  transfer_of(noon).set_narrowed(true);
  store.import(noon);
  v1::Report latest = store.latest().report;
  EXPECT_EQ(transfer_of(latest).run_id(), "night-0");
  EXPECT_EQ(launch_of(latest).run_id(), "night-1");
}

TEST_F(History, AReaderSeesAFileThatAppearsLater) {
  const Store reader(folder / "later.db", Access::kRead);
  EXPECT_EQ(reader.runs().total(), 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "later.db"));
  Store(folder / "later.db", Access::kWrite).import(lab.report(0));
  EXPECT_EQ(reader.runs().total(), 1);
}

TEST_F(Import, TwiceChangesNothing) {
  EXPECT_EQ(store.import(lab.report(0)).results(), 4);
  const std::uint64_t revision = store.revision();
  const v1::HistoryChange again = store.import(lab.report(0));
  EXPECT_EQ(again.runs() + again.hosts() + again.results(), 0);
  EXPECT_EQ(again.kept_results(), 4);
  EXPECT_EQ(store.revision(), revision);
}

TEST_F(Import, OfARunThatWasRecordedChangesNothing) {
  const v1::Report report = lab.report(0);
  for (const v1::Host& host : report.hosts()) store.record(report, host, {.all_devices = true});
  const std::uint64_t revision = store.revision();
  store.import(report);
  EXPECT_EQ(store.revision(), revision);
}

TEST_F(Import, FilesEachResultOfLatestUnderItsOwnRun) {
  v1::Report older = lab.report(0);
  v1::Report mixed = lab.report(1);
  transfer_of(mixed) = transfer_of(older);
  mixed.clear_run_id();
  mixed.clear_started_at();
  store.import(mixed);
  EXPECT_THAT(run_ids(), ElementsAre("night-1", "night-0"));
  const v1::HistoryChange change = store.import(older);
  EXPECT_EQ(change.results(), 3);
  EXPECT_EQ(change.kept_results(), 1);
  EXPECT_EQ(serialize(store.run("night-0")->report), serialize(older));
}

TEST_F(Import, RefusesABadReportWholeAndNamesThePlace) {
  const std::vector<std::pair<test::Edit, std::string>> mistakes = {
      {[](v1::Report& r) { r.clear_schema_version(); }, "no schema_version"},
      {[](v1::Report& r) { r.set_schema_version(2); }, "upgrade clbench"},
      {[](v1::Report& r) { r.clear_hosts(); }, "no hosts"},
      {[](v1::Report& r) { r.mutable_hosts(1)->clear_name(); }, "a host has no name"},
      {[](v1::Report& r) { device_of(r, 1).clear_id(); }, "lab-2: a device has no id"},
      {[](v1::Report& r) { *r.mutable_hosts(1)->add_devices() = device_of(r); }, "listed twice"},
      {[](v1::Report& r) { launch_of(r, 1).clear_status(); }, "launch: the status is missing"},
      {[](v1::Report& r) { test::scale(launch_of(r, 1), INFINITY); }, "not a finite number"},
      {[](v1::Report& r) { launch_of(r, 1).mutable_measured_at()->set_seconds(-1); }, "1970"},
  };
  for (const auto& [edit, message] : mistakes) {
    v1::Report report = lab.report(0);
    edit(report);
    EXPECT_THAT([&] { store.import(report); }, ThrowsMessage<UsageError>(HasSubstr(message)));
  }
  EXPECT_THAT(run_ids(), IsEmpty());
}

TEST_F(Prune, DeletesOldRunsButKeepsTheNewestAndTheBaseline) {
  import_nights(6);
  store.pin("night-1");
  const v1::HistoryChange change = store.prune({.before = lab.time(5), .keep_runs = 2});
  EXPECT_THAT(run_ids(), ElementsAre("night-5", "night-4", "night-1"));
  EXPECT_EQ(change.runs(), 3);
  EXPECT_EQ(change.kept_results(), 4);
  EXPECT_EQ(serialize(store.run("night-4")->report), serialize(lab.report(4)));
}

TEST_F(Prune, ADryRunOnlyCounts) {
  import_nights(3);
  EXPECT_EQ(store.prune({.before = lab.time(2), .dry_run = true}).results(), 8);
  EXPECT_EQ(run_ids().size(), 3);
}

TEST_F(Prune, ForgetsAHostWithItsLastRun) {
  import_nights(1);
  store.import(test::Nights{.hosts = 1}.report(1));
  store.prune({.keep_runs = 1});
  EXPECT_EQ(store.evidence().hosts.size(), 1);
}

TEST_F(Prune, GivesTheSpaceBack) {
  lab.hosts = 100;
  const std::string path = folder / "large.db";
  for (int night = 0; night < 10; ++night) Store(path, Access::kWrite).import(lab.report(night));
  const auto full = std::filesystem::file_size(path);
  Store(path, Access::kWrite).prune({.keep_runs = 1});
  EXPECT_LT(std::filesystem::file_size(path), full / 2);
}

// Any bit pattern at all, with NaN, the infinities and both zeros made common.
double any_double(std::mt19937_64& random) {
  constexpr std::array kSpecial = {0.0, -0.0, double{NAN}, double{INFINITY}, 1.0};
  return random() % 4 == 0 ? kSpecial[random() % kSpecial.size()] : std::bit_cast<double>(random());
}

v1::Measurement any_measurement(std::mt19937_64& random) {
  v1::Measurement figure;
  figure.set_metric("metric" + std::to_string(random() % 3));
  figure.set_status(random() % 4 == 0 ? v1::STATUS_FAILED : v1::STATUS_OK);
  if (random() % 2 == 0) (*figure.mutable_labels())["size"] = std::to_string(random() % 3);
  if (random() % 4 != 0) figure.set_value(any_double(random));
  if (random() % 4 != 0) figure.set_ci_low(any_double(random));
  if (random() % 4 != 0) figure.set_ci_high(any_double(random));
  figure.set_headline(random() % 2 == 0);
  return figure;
}

TEST(Packing, LosesNoBitOfAnyResult) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    v1::BenchmarkResult result;
    v1::Finding& finding = *result.add_findings();
    finding.set_audience(v1::AUDIENCE_ADMINISTRATOR);
    for (auto left = random() % 12; left > 0; --left) {
      const v1::Measurement& figure = *result.add_measurements() = any_measurement(random);
      if (random() % 3 == 0) *finding.add_evidence() = figure;
      if (random() % 5 == 0) *finding.add_evidence() = any_measurement(random);
    }
    const PackedResult packed = pack(result);
    const v1::BenchmarkResult again = unpack(parse<v1::BenchmarkResult>(packed.layout),
                                             packed.figures, packed.intervals, packed.rest);
    ASSERT_EQ(serialize(again), serialize(result)) << result.DebugString();
  }
}

TEST(Packing, ReportsBytesThatAreCutShort) {
  v1::Report report = test::Nights().report(0);
  const PackedResult packed = pack(transfer_of(report));
  const auto layout = parse<v1::BenchmarkResult>(packed.layout);
  const auto half = [](const std::string& bytes) { return bytes.substr(0, bytes.size() / 2); };
  EXPECT_THROW(unpack(layout, half(packed.figures), packed.intervals, packed.rest), StoreError);
  EXPECT_THROW(unpack(layout, packed.figures, half(packed.intervals), packed.rest), StoreError);
  EXPECT_THROW(unpack(layout, packed.figures, packed.intervals, half(packed.rest)), StoreError);
}

TEST(Times, ReadBackAsTheyAreWritten) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Time time(std::chrono::nanoseconds(random() % 7'000'000'000'000'000'000));
    ASSERT_EQ(parse_time(format_exact(to_timestamp(time))), time);
    ASSERT_EQ(parse_time(format_time(time).substr(0, 10)), floor<std::chrono::days>(time));
    ASSERT_EQ(parse_time(format_time(time)), floor<std::chrono::minutes>(time));
  }
}

TEST(Times, MayBeAgesOrHaveAZone) {
  const Time now = std::chrono::sys_days(2026y / 1 / 31);
  EXPECT_EQ(parse_time(" 7d ", now), now - 7 * 24h);
  EXPECT_EQ(parse_time("36500d", now), Time());
  EXPECT_EQ(parse_time("2026-01-31T02:00:00+01:00"), now + 1h);
  EXPECT_EQ(parse_time("2026-01-31T02:00:30"), now + 2h + 30s);
}

TEST(Times, AMistakeShowsTheFormsThatWork) {
  for (const char* text :
       {"", "yesterday", "2026-02-30", "01/02/2026", "2026-01-31T25:00", "-3d"}) {
    EXPECT_THAT([&] { parse_time(text); }, ThrowsMessage<UsageError>(HasSubstr("2026-01-31")))
        << text;
  }
}

}  // namespace
}  // namespace clbench::history
