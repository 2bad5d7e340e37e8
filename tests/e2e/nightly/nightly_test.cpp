// `nightly` and the recording of runs, with real agents on scripted drivers.
#include <gmock/gmock.h>

#include "client/history/store.h"
#include "common/model/json.h"
#include "tests/rig/fake_drivers.h"
#include "tests/rig/rig.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct ScriptedHost {
  ScriptedHost() {
    drivers.add("fake", {fake_device("Simulated card")});
    script("transfer", {"measure"});
    script("launch", {"measure"});
    agent.emplace(drivers.environment());
  }

  void script(const std::string& benchmark, Arguments steps) const {
    steps.insert(steps.begin(), "append log " + benchmark);
    drivers.script("fake", benchmark, steps);
  }

  // `transfer` takes `step` the next time, and is healthy after that.
  void disturb_once(const std::string& step) const {
    script("transfer", {"put fake.transfer measure", step});
  }

  std::vector<std::string> measured() const { return drivers.lines("log"); }

  FakeDrivers drivers;
  std::optional<Agent> agent;
};

class Nightly : public testing::Test {
 protected:
  // `settings` are those of lab-2.
  Arguments command(Arguments words, const std::string& settings = "") const {
    const std::string inventory = files.write(
        "lab.toml", "[hosts.lab-1]\naddress = '" + one.agent->address() +
                        "'\n[hosts.lab-2]\naddress = '" + two.agent->address() + "'\n" + settings);
    words.insert(words.end(), {"--inventory", inventory, "--db", db});
    return words;
  }

  // Measures once, and stores that run as each of the nights before.
  void make_history() const {
    v1::Report run;
    from_json(client.run(command({"run", "--no-record", "--format", "json"})).out, run);
    history::Store store(db, history::Access::kWrite);
    for (int night = 1; night <= 7; ++night) {
      run.set_run_id("earlier-" + std::to_string(night));
      run.mutable_started_at()->set_seconds(run.started_at().seconds() - 24 * 3600);
      for (v1::Host& host : *run.mutable_hosts()) {
        for (v1::BenchmarkResult& result : *host.mutable_devices(0)->mutable_benchmarks()) {
          result.set_run_id(run.run_id());
          *result.mutable_measured_at() = run.started_at();
        }
      }
      store.import(run);
    }
    for (const ScriptedHost* host : {&one, &two}) host->drivers.folder().write("log", "");
  }

  v1::CheckReport nightly(int status, const std::string& settings = "", Arguments more = {}) const {
    more.insert(more.begin(), {"nightly", "--format", "json"});
    const Outcome outcome = client.run(command(more, settings));
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    v1::CheckReport report;
    from_json(outcome.out, report);
    return report;
  }

  history::Store stored() const { return {db, history::Access::kRead}; }

  ScriptedHost one;
  ScriptedHost two;
  TempFolder files;
  std::string db = files / "history.db";
  Client client{{{"COLUMNS", "300"}}};
};

using Recording = Nightly;

TEST_F(Nightly, TheFirstNightIsStoredAndCannotTell) {
  const Outcome outcome = client.run(command({"nightly"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("No alerts"), HasSubstr("2 of 2 hosts"),
                                 HasSubstr("too little history")));
  EXPECT_EQ(stored().runs().total(), 1);
  EXPECT_THAT(one.measured(), ElementsAre("transfer", "launch"));
}

TEST_F(Nightly, MeasuresOnlyANewSuspectAgainBeforeItAlerts) {
  make_history();
  two.script("transfer", {"measure 5e9"});
  const v1::CheckReport report = nightly(3);
  ASSERT_EQ(report.alerts_size(), 1);
  EXPECT_EQ(report.alerts(0).host(), "lab-2");
  EXPECT_TRUE(report.alerts(0).confirmed());
  EXPECT_THAT(one.measured(), ElementsAre("transfer", "launch"));
  EXPECT_THAT(two.measured(), ElementsAre("transfer", "launch", "transfer"));

  const v1::CheckReport next = nightly(3);
  ASSERT_EQ(next.alerts_size(), 1);
  EXPECT_EQ(next.alerts(0).id(), report.alerts(0).id());
  EXPECT_EQ(two.measured().size(), 5);

  two.script("transfer", {"measure"});
  EXPECT_EQ(nightly(0).resolved_size(), 1);
}

TEST_F(Nightly, APassingDisturbanceRaisesNoAlert) {
  make_history();
  two.disturb_once("measure 5e9");
  const v1::CheckReport report = nightly(0);
  EXPECT_THAT(report.alerts(), IsEmpty());
  EXPECT_EQ(report.cleared_size(), 1);
  EXPECT_EQ(client.run(command({"check"})).status, 0);
}

TEST_F(Nightly, ACrashThatDoesNotRecurIsAFailureButNoAlert) {
  two.disturb_once("crash");
  const v1::CheckReport report = nightly(1);
  EXPECT_THAT(report.alerts(), IsEmpty());
  EXPECT_EQ(report.cleared_size(), 1);
}

TEST_F(Nightly, AHostThatIsDownAlertsUnlessOptionalOrMuted) {
  make_history();
  two.agent->stop();
  EXPECT_EQ(nightly(1, "optional = true").inconclusive_size(), 1);
  EXPECT_EQ(nightly(1, "muted_until = 2199-01-01").muted_size(), 1);
  const v1::CheckReport report = nightly(3);
  ASSERT_EQ(report.alerts_size(), 1);
  EXPECT_EQ(report.alerts(0).kind(), "missing");
}

TEST_F(Nightly, LeavesARetiredHostAlone) {
  make_history();
  EXPECT_EQ(client.run({"hosts", "retire", "lab-2", "--db", db}).status, 0);
  EXPECT_EQ(nightly(0).checked_size(), 1);
  EXPECT_THAT(two.measured(), IsEmpty());
}

TEST_F(Nightly, JudgesAnImportedHostWithoutContactingIt) {
  make_history();
  EXPECT_EQ(nightly(0, "import_only = true").checked_size(), 2);
  EXPECT_EQ(nightly(3, "import_only = true", {"--max-age", "1h"}).alerts_size(), 1);
  EXPECT_THAT(two.measured(), IsEmpty());
}

TEST_F(Nightly, AHostThatHangsLeavesTimeForTheSuspectsOfOthers) {
  make_history();
  one.script("transfer", {"measure 5e9"});
  two.script("launch", {"hang"});
  const auto start = std::chrono::steady_clock::now();
  const v1::CheckReport report = nightly(3, "", {"--deadline", "8s", "--timeout", "10m"});
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(60));
  ASSERT_EQ(report.alerts_size(), 2);
  EXPECT_EQ(report.alerts(0).kind(), "failed");
  EXPECT_EQ(report.alerts(0).host(), "lab-2");
  EXPECT_EQ(report.alerts(1).kind(), "regression");
  EXPECT_TRUE(report.alerts(1).confirmed());
  EXPECT_THAT(two.measured(), ElementsAre("transfer", "launch"));
}

TEST_F(Recording, ARunIsRecordedUnlessToldNotTo) {
  EXPECT_EQ(client.run(command({"run", "--no-record"})).status, 0);
  EXPECT_FALSE(std::filesystem::exists(db));
  EXPECT_EQ(client.run(command({"nightly", "--no-record"})).status, 2);
  EXPECT_EQ(client.run(command({"run"})).status, 0);
  EXPECT_EQ(stored().runs().runs(0).results(), 4);
}

TEST_F(Recording, AKilledClientKeepsTheHostsThatHadFinished) {
  two.script("launch", {"hang"});
  const auto run = client.start(command({"run"}));
  ASSERT_TRUE(eventually([&] { return stored().latest().total_hosts == 1; }));
  run->signal(SIGKILL);
  EXPECT_EQ(run->wait().status, 128 + SIGKILL);
  const Outcome shown = client.run({"show", "--db", db, "--format", "json"});
  v1::Report report;
  from_json(shown.out, report);
  ASSERT_EQ(report.hosts_size(), 1);
  EXPECT_EQ(report.hosts(0).name(), "lab-1");
  EXPECT_EQ(report.hosts(0).devices(0).benchmarks_size(), 2);
}

TEST_F(Recording, AFullDiskLeavesACopyToImport) {
  make_history();
  // Room for the report, but not for a transaction's pages.
  Arguments limited = {"/bin/bash", "-c", R"(trap '' XFSZ; ulimit -f 64; exec "$@")", "bash",
                       program("clbench-client")};
  std::ranges::move(command({"run"}), std::back_inserter(limited));
  const Outcome outcome = run(limited, with(client.environment(), {{"TMPDIR", files.path()}}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("Scripted bandwidth"));
  EXPECT_EQ(stored().runs().total(), 7);

  const std::size_t at = outcome.err.find(files / "clbench-");
  ASSERT_NE(at, std::string::npos) << outcome.err;
  const std::string copy = outcome.err.substr(at, outcome.err.find('\n', at) - at);
  EXPECT_EQ(client.run({"import", copy, "--db", db}).status, 0);
  EXPECT_EQ(stored().runs().total(), 8);
}

}  // namespace
}  // namespace clbench::test
