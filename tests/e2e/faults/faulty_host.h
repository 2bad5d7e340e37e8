// A real agent with two simulated drivers: a faulty one, then a healthy one.
#pragma once

#include <gmock/gmock.h>

#include "tests/simulated/lab.h"
#include "tests/simulated/reports.h"

namespace clbench::test {

class FaultyHost {
 public:
  explicit FaultyHost(const std::string& fault, const Arguments& agent_arguments = {})
      : files({{.fault = fault, .name = "simulated faulty GPU"}, {}}),
        agent(files.environment(), agent_arguments) {}

  // The client's arguments for a short run.
  Arguments command(Arguments arguments) const {
    arguments.insert(arguments.begin(),
                     {"--host", agent.address(), "run", "--profile", "quick", "--size", "1MiB"});
    return arguments;
  }

  Reported run(const Arguments& arguments) const { return run_json(client, command(arguments)); }

  // What must hold after any fault: the other device has all its results, no worker is left, and
  // the agent serves the next request, on the mended driver too.
  void expect_survived(const Reported& faulty_run) {
    EXPECT_GT(faulty_run.device("healthy").benchmarks_size(), 0);
    for (const v1::BenchmarkResult& result : faulty_run.device("healthy").benchmarks()) {
      EXPECT_EQ(result.status(), v1::STATUS_OK) << result.name() << ": " << result.error();
      EXPECT_GT(result.measurements_size(), 0);
    }
    EXPECT_TRUE(agent.has_no_children());
    files.set_fault(0, "");
    const Reported next = run({"launch", "--where", "metric=round_trip"});
    EXPECT_EQ(next.status, 0);
    EXPECT_GT(largest(next.benchmark("launch", "faulty"), "round_trip").value(), 0);
  }

  SimulatedHost files;
  Agent agent;
  Client client;
};

}  // namespace clbench::test
