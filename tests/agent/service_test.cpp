// The service and its jobs, on a real agent with scripted drivers.
#include <future>

#include "tests/agent/fixture.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Service = AgentTest;

TEST_F(Service, ListsDevicesAndBenchmarks) {
  drivers.add("b", {fake_device("Beta\x1b[2J")});
  start({"--name", "lab-03"});
  const v1::Host host = caller->devices();
  EXPECT_EQ(host.name(), "lab-03");
  ASSERT_EQ(host.devices_size(), 2);
  EXPECT_EQ(host.devices(0).id(), "fake-0000:01:00.0");
  EXPECT_EQ(host.devices(1).name(), "Beta\uFFFD[2J");
  EXPECT_EQ(caller->devices(proto<v1::ListDevicesRequest>("devices: 'beta'")).devices_size(), 1);
  EXPECT_EQ(caller->benchmarks().benchmarks(1).name(), "launch");
  EXPECT_THAT(agent->children(), testing::IsEmpty());
}

TEST_F(Service, StreamsARunInOrder) {
  drivers.script("a", "transfer", {"trace 3", "measure 7e9"});
  start();
  const Caller::Events events = stream("run_id: 'r1' options {profile: PROFILE_QUICK}");
  EXPECT_THAT(events.front().started().benchmarks(), ElementsAre("transfer", "launch"));
  int results = 0;
  int calls = 0;
  unsigned sequence = 0;
  for (const v1::RunResponse& event : events) {
    EXPECT_GT(event.sequence(), std::exchange(sequence, event.sequence()));
    results += event.has_result() ? 1 : 0;
    calls += event.calls().trace().calls_size();
  }
  EXPECT_EQ(results, 2);
  EXPECT_EQ(calls, 3);
  const v1::BenchmarkResult& result = events.back().finished().host().devices(0).benchmarks(0);
  EXPECT_EQ(result.run_id(), "r1");
  EXPECT_EQ(result.profile(), v1::PROFILE_QUICK);
  EXPECT_EQ(result.method_version(), 1);
  EXPECT_EQ(result.measurements(0).value(), 7e9);
  EXPECT_EQ(result.context().driver_version(), "1.0");
  EXPECT_NE(result.context().kernel_version(), "");
  EXPECT_TRUE(agent->has_no_children());
}

TEST_F(Service, CallsPastTheLimitForTracesAreCountedAsDropped) {
  drivers.script("a", "transfer", Arguments(10, "trace 1000 " + std::string(4000, 'x')));
  start();
  int kept = 0;
  unsigned dropped = 0;
  for (const v1::RunResponse& event : stream("options {trace: true}")) {
    kept += event.calls().trace().calls_size();
    dropped += event.calls().trace().dropped();
  }
  EXPECT_EQ(kept, 8000);
  EXPECT_EQ(dropped, 2000);
}

TEST_F(Service, RefusesBadRequestsWithTheirCause) {
  start();
  EXPECT_THAT(error_of([&] { run("benchmarks: 'lanch'"); }),
              AllOf(StartsWith("INVALID_ARGUMENT"), HasSubstr("did you mean 'launch'?")));
  EXPECT_THAT(error_of([&] { caller->get("../latest"); }), StartsWith("INVALID_ARGUMENT"));
  EXPECT_THAT(error_of([&] { caller->cancel("nope"); }), StartsWith("NOT_FOUND"));
  EXPECT_THAT(error_of([&] { stream("run_id: 'nope' after_sequence: 3"); }),
              StartsWith("NOT_FOUND"));
  EXPECT_THAT(error_of([&] { run("devices: '" + std::string(100000, 'x') + "'"); }),
              StartsWith("RESOURCE_EXHAUSTED"));
  EXPECT_EQ(caller->list().runs_size(), 0);

  finish("r1");
  EXPECT_THAT(error_of([&] { stream("run_id: 'r1' options {force: true}"); }),
              HasSubstr("other options"));
  EXPECT_THAT(run("devices: 'h100'").error(), HasSubstr("this host has fake-0000:01:00.0 (Alpha"));
}

TEST_F(Service, ADroppedStreamResumesWithoutMeasuringTwice) {
  hold_transfer();
  start();
  ASSERT_TRUE(begin("r1").has_started());
  held_worker();
  EXPECT_EQ(caller->get("r1").run().state(), v1::RUN_STATE_RUNNING);
  release();
  const Caller::Events rest = stream("run_id: 'r1' after_sequence: 1");
  EXPECT_GT(rest.front().sequence(), 1);
  EXPECT_THAT(statuses(rest.back().finished().host().devices(0)),
              ElementsAre(v1::STATUS_OK, v1::STATUS_OK));
  EXPECT_TRUE(stream("run_id: 'r1'").front().has_started());
  EXPECT_EQ(drivers.lines("held").size(), 1);
}

TEST_F(Service, CancellingKeepsWhatWasMeasured) {
  hold_transfer();
  start();
  begin("running");
  held_worker();
  EXPECT_EQ(begin("waiting").queued().runs_ahead(), 1);
  EXPECT_EQ(caller->cancel("waiting").status(), v1::STATUS_CANCELLED);
  caller->cancel("running");
  const v1::Host host = finish("running");
  EXPECT_EQ(host.status(), v1::STATUS_CANCELLED);
  EXPECT_THAT(statuses(host.devices(0)), ElementsAre(v1::STATUS_CANCELLED, v1::STATUS_CANCELLED));
  EXPECT_EQ(host.devices(0).benchmarks(0).measurements_size(), 1);
  EXPECT_TRUE(agent->has_no_children());
  EXPECT_EQ(drivers.lines("held").size(), 1);
}

TEST_F(Service, FiftyClientsAreQueuedOrRefusedAndNeverMeasuredTogether) {
  drivers.script("a", "transfer", {"append log in", "await release", "append log out"});
  start({"--queue-limit", "9"});
  std::vector<std::future<std::string>> clients;
  clients.reserve(50);
  for (int i = 0; i < 50; ++i) {
    clients.push_back(std::async(std::launch::async, [this, i] {
      return error_of([&] { begin("r" + std::to_string(i)); });
    }));
  }
  int refused = 0;
  for (auto& client : clients) {
    refused += client.get().starts_with("RESOURCE_EXHAUSTED: the agent's queue is full") ? 1 : 0;
  }
  EXPECT_EQ(refused, 40);
  release();
  const v1::ListRunsResponse accepted = caller->list();
  for (const v1::RunInfo& info : accepted.runs()) {
    EXPECT_EQ(finish(info.run_id()).status(), v1::STATUS_OK);
  }
  const std::vector<std::string> log = drivers.lines("log");
  ASSERT_EQ(log.size(), 20);
  for (std::size_t i = 0; i < log.size(); ++i) EXPECT_EQ(log[i], i % 2 == 0 ? "in" : "out");
}

TEST_F(Service, TwoAgentsOnOneHostTakeTurns) {
  hold_transfer();
  start();
  begin("first");
  held_worker();
  const Agent other(drivers.environment(), {"--lock-file", agent->home() / "lock"});
  const Caller::Events events = Caller(other.address()).stream({}, [&](const auto& event) {
    if (event.has_queued()) {
      EXPECT_EQ(drivers.lines("held").size(), 1);
      release();
    }
    return false;
  });
  EXPECT_THAT(events.front().queued().reason(), HasSubstr("another clbench on this host holds"));
  EXPECT_EQ(events.back().finished().host().status(), v1::STATUS_OK);
}

TEST_F(Service, QuestionsDuringARunStartNoDriver) {
  drivers.script("a", "discover", {"append starts x"});
  hold_transfer();
  start();
  begin("r1");
  held_worker();
  EXPECT_EQ(caller->devices().devices_size(), 1);
  EXPECT_GT(caller->diagnose().diagnoses_size(), 0);
  EXPECT_EQ(caller->latest().devices_size(), 0);
  EXPECT_EQ(drivers.lines("starts").size(), 1);
}

TEST_F(Service, ResultsSurviveAKillAndOldRunsArePruned) {
  start({"--config", drivers.folder().write("agent.toml", "keep_runs = 2")});
  finish("r1");
  const v1::RunResponse last = stream("run_id: 'r2'").back();
  stream("run_id: 'r3' options {size: 4096}");
  agent->stop(SIGKILL);
  drivers.script("a", "discover", {"crash"});
  restart();

  const v1::ListRunsResponse kept = caller->list();
  ASSERT_EQ(kept.runs_size(), 2);
  EXPECT_EQ(kept.runs(0).run_id(), "r3");
  EXPECT_EQ(caller->get("r2").host().DebugString(), last.finished().host().DebugString());
  EXPECT_EQ(stream("run_id: 'r2' after_sequence: 999").back().sequence(), last.sequence());
  const v1::Host latest = caller->latest(proto<v1::GetLatestRequest>("benchmarks: 'launch'"));
  ASSERT_EQ(latest.devices(0).benchmarks_size(), 1);
  EXPECT_EQ(latest.devices(0).benchmarks(0).run_id(), "r2");
}

TEST_F(Service, AStateFolderThatCannotBeWrittenLosesNoRun) {
  start({"--state-dir", drivers.folder().write("file", "") + "/state"});
  const v1::Host host = finish("r1");
  EXPECT_EQ(host.status(), v1::STATUS_OK);
  EXPECT_THAT(host.notes(), Contains(HasSubstr("could not store this run")));
  EXPECT_EQ(caller->get("r1").host().devices(0).benchmarks_size(), 2);
  EXPECT_THAT(caller->diagnose().DebugString(), HasSubstr("state-dir"));
}

TEST_F(Service, SigtermEndsEachStreamWithWhatWasMeasured) {
  hold_transfer();
  start();
  auto client = std::async(std::launch::async, [this] { return finish("r1"); });
  const pid_t worker = held_worker();
  begin("r2");
  EXPECT_EQ(agent->stop().status, 0);
  const v1::Host host = client.get();
  EXPECT_EQ(host.error(), "the agent is stopping");
  EXPECT_EQ(host.devices(0).benchmarks(0).measurements_size(), 1);
  EXPECT_NE(::kill(worker, 0), 0);
  restart();
  EXPECT_EQ(caller->get("r2").run().status(), v1::STATUS_CANCELLED);
}

TEST_F(Service, AnswersGrpcurlWithoutProtoFiles) {
  if (test::run({"sh", "-c", "command -v grpcurl"}).status != 0)
    GTEST_SKIP() << "no grpcurl on PATH";
  start();
  const auto call = [&](const std::string& method) {
    return test::run({"grpcurl", "-plaintext", agent->address(), method}).out;
  };
  EXPECT_THAT(call("grpc.health.v1.Health/Check"), HasSubstr("\"SERVING\""));
  EXPECT_THAT(call("clbench.v1.AgentService/Run"), HasSubstr("\"finished\""));
}

class Start : public AgentTest {
 protected:
  Outcome attempt(Arguments arguments, const Environment& more = {}) const {
    arguments.insert(arguments.begin(), program("clbench-agent"));
    return test::run(arguments, with(client.environment(), more));
  }

  Client client{drivers.environment()};
};

TEST_F(Start, FlagsOverrideTheDefaultConfigFile) {
  const std::string socket = "unix:" + client.home() / "socket";
  client.home().write("config/clbench/agent.toml", "listen = 'localhost:0'");
  EXPECT_THAT(attempt({"--exit-with-stdin"}).out, StartsWith("listening on localhost:"));
  const Outcome outcome = attempt({"--exit-with-stdin", "--listen", socket});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "listening on " + socket + "\n");
}

TEST_F(Start, WrongUsageExitsWithTwo) {
  const std::string config = client.home().write("bad.toml", "\nlisen = 'x'");
  const std::map<Arguments, std::string> causes = {
      {{"--config", config}, config + ":2: unknown key 'lisen'"},
      {{"--config", config + "x"}, "No such file"},
      {{"--listen", "0.0.0.0:0"}, "--insecure"},
      {{"--tls-dir", "x", "--insecure"}, "excludes"},
      {{"--discovery-timeout", "soon"}, "--discovery-timeout"},
      {{"--frobnicate"}, "--frobnicate"}};
  for (const auto& [arguments, cause] : causes) {
    const Outcome outcome = attempt(arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(Start, AnAddressInUseIsNotTakenOver) {
  for (const std::string& address :
       {std::string("127.0.0.1:0"), "unix:" + client.home() / "socket"}) {
    start({"--listen", address});
    const Outcome outcome = attempt({"--listen", agent->address()});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("Address already in use"));
    EXPECT_EQ(caller->benchmarks().benchmarks_size(), 2);
  }
}

TEST_F(Start, AMissingWorkerIsNamed) {
  const Outcome outcome = attempt({"--listen", "127.0.0.1:0"}, {{"CLBENCH_WORKER", "/no/worker"}});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot start /no/worker: No such file"));
}

}  // namespace
}  // namespace clbench::test
