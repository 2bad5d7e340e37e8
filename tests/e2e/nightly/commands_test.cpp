// `import`, `history`, `check` and `baseline`, through the real client on simulated reports.
#include <gmock/gmock.h>

#include "clbench/v1/alert.pb.h"
#include "client/history/database.h"
#include "common/model/json.h"
#include "common/os/files.h"
#include "tests/history/nights.h"
#include "tests/rig/rig.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class HistoryCommands : public testing::Test {
 protected:
  static constexpr int kLastNight = 14;

  std::string save(int night, const Edit& edit = {}) const {
    v1::Report report = lab.report(night);
    if (edit) edit(report);
    return files.write(report.run_id() + ".json", to_json(report));
  }

  void import_all(const Edit& last_night = {}) const {
    Arguments command = {"import", save(kLastNight, last_night)};
    for (int night = 0; night < kLastNight; ++night) command.push_back(save(night));
    expect(0, command);
  }

  // Returns all that the command printed.
  std::string expect(int status, Arguments command) const {
    command.insert(command.end(), {"--db", db});
    const Outcome outcome = client.run(command);
    EXPECT_EQ(outcome.status, status) << command.front() << ": " << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  Nights lab{.hosts = 2, .first = std::chrono::system_clock::now() - std::chrono::days(kLastNight)};
  TempFolder files;
  std::string db = files / "history.db";
  Client client{{{"COLUMNS", "300"}}};
};

TEST_F(HistoryCommands, ImportSaysWhatWasNew) {
  EXPECT_THAT(expect(0, {"import", save(0)}), HasSubstr("Added 1 run"));
  EXPECT_THAT(expect(0, {"import", save(0)}),
              AllOf(HasSubstr("Added 0 runs"), HasSubstr("already there: 4 results")));
}

TEST_F(HistoryCommands, ImportNamesEachBadFileAndTakesTheOthers) {
  const std::string whole = to_json(lab.report(1));
  const Arguments bad = {files.write("cut.json", whole.substr(0, whole.size() / 2)),
                         files.write("empty.json", ""), files.write("other.json", R"({"a": 1})"),
                         files / "absent.json"};
  const std::string said = expect(2, {"import", bad[0], bad[1], save(0), bad[2], bad[3]});
  for (const std::string& file : bad) EXPECT_THAT(said, HasSubstr(file));
  EXPECT_THAT(expect(0, {"history"}), AllOf(HasSubstr("night-0"), Not(HasSubstr("night-1"))));
}

TEST_F(HistoryCommands, ImportWarnsOfAReportFromTheFuture) {
  EXPECT_THAT(expect(0, {"import", save(kLastNight + 30)}), HasSubstr("clock"));
}

TEST_F(HistoryCommands, HistoryShowsAMetricOverTime) {
  import_all([](v1::Report& r) { device_of(r).set_driver_version("2.0"); });
  EXPECT_THAT(
      expect(0, {"--host", "lab-1", "history", "--metric", "round_trip", "--since", "36h"}),
      AllOf(HasSubstr("night-13"), HasSubstr("driver 1.0 -> 2.0"), Not(HasSubstr("night-12"))));
  const std::string csv = expect(0, {"history", "--where", "size=16MiB", "--format", "csv"});
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + 2 * 15);
  EXPECT_THAT(csv, HasSubstr(",STATUS_OK,"));
  EXPECT_THAT(expect(0, {"history", "--points", "--like-show", "--format", "csv"}),
              AllOf(HasSubstr(",ok,"), HasSubstr(",standard,"), HasSubstr(",host,")));
  EXPECT_THAT(expect(1, {"history", "--metric", "bandwith"}), HasSubstr("'bandwidth'"));
}

TEST_F(HistoryCommands, CompareTakesTwoRuns) {
  lab.spread = 0;
  import_all(transfers_at(0.5));
  EXPECT_THAT(expect(0, {"compare", "previous", "latest", "--all"}), HasSubstr("0.50"));
}

TEST_F(HistoryCommands, PruneNeedsARuleAndSparesWhatARegressionRestsOn) {
  import_all(transfers_at(0.5));
  EXPECT_THAT(expect(2, {"history", "prune"}), HasSubstr("--older-than"));
  EXPECT_THAT(expect(0, {"history", "prune", "--keep", "1"}), HasSubstr("14 host reports"));
  expect(3, {"check"});
}

TEST_F(HistoryCommands, CheckExitsWith3OnAnAlertInEveryFormat) {
  import_all(transfers_at(0.5));
  for (const char* format : {"table", "json", "csv", "markdown", "html", "junit"}) {
    EXPECT_THAT(expect(3, {"check", "--format", format}), HasSubstr("% lower")) << format;
  }
  v1::CheckReport report;
  from_json(expect(3, {"check", "--format", "json"}), report);
  ASSERT_EQ(report.alerts_size(), 1);
  EXPECT_EQ(report.alerts(0).host(), "lab-1");
  EXPECT_THAT(expect(0, {"check", "--host", "lab-2"}), HasSubstr("No alerts"));
  expect(0, {"check", "--run", "previous"});
}

TEST_F(HistoryCommands, CheckNeverPassesOnNothing) {
  EXPECT_THAT(expect(2, {"check"}), HasSubstr("there is no history"));
  import_all();
  EXPECT_THAT(expect(1, {"check", "--device", "cpu"}), HasSubstr("nothing was checked"));
  EXPECT_THAT(expect(2, {"check", "--run", "nightmare"}), HasSubstr("no run 'nightmare'"));
  EXPECT_THAT(expect(2, {"check", "--max-age", "soon"}), HasSubstr("--max-age"));
}

TEST_F(HistoryCommands, ABaselineIsSetListedAndCleared) {
  import_all(transfers_at(0.5));
  expect(0, {"baseline", "set", "latest"});
  EXPECT_THAT(expect(0, {"baseline", "list"}), HasSubstr("night-14"));
  expect(0, {"check"});
  expect(0, {"baseline", "clear"});
  expect(3, {"check"});
}

TEST_F(HistoryCommands, AnAlertIsAcceptedByItsId) {
  import_all(transfers_at(0.5));
  v1::CheckReport report;
  from_json(expect(3, {"check", "--format", "json", "--no-record"}), report);
  ASSERT_EQ(report.alerts_size(), 1);
  expect(2, {"baseline", "accept", "0123"});
  expect(0, {"baseline", "accept", report.alerts(0).id()});
  expect(0, {"check"});
  expect(0, {"baseline", "clear", report.alerts(0).id()});
  expect(3, {"check"});
}

TEST_F(HistoryCommands, EveryCommandRefusesANewerHistoryUntouched) {
  expect(0, {"import", save(0)});
  {
    history::Database database(db, history::Database::Mode::kWrite);
    database.adopt(false);
    database.execute("PRAGMA user_version = 1000");
  }
  const std::string before = os::read_file(db, kGiB);
  for (const Arguments& command : std::vector<Arguments>{{"import", save(1)},
                                                         {"history"},
                                                         {"history", "prune", "--keep", "1"},
                                                         {"check"},
                                                         {"baseline", "clear"},
                                                         {"run"},
                                                         {"nightly"}}) {
    EXPECT_THAT(expect(2, command), HasSubstr("newer clbench"));
  }
  EXPECT_TRUE(os::read_file(db, kGiB) == before);
}

}  // namespace
}  // namespace clbench::test
