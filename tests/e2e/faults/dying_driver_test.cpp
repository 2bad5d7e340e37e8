// Drivers that crash, abort, exit or hang, in discovery, in their compiler and in a benchmark.
#include <fstream>

#include "tests/e2e/faults/faulty_host.h"

namespace clbench::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

// Only a hang lasts this long, even on a busy machine.
constexpr const char* kPatience = "6s";

struct Death {
  std::string name;
  std::string fault;
  v1::Status status;
  // The call in progress, which the error must name.
  std::string call;
};

std::ostream& operator<<(std::ostream& stream, const Death& death) { return stream << death.fault; }

std::string name_of(const testing::TestParamInfo<Death>& info) { return info.param.name; }

bool is_hang(const Death& death) { return death.status == v1::STATUS_TIMED_OUT; }

class InDiscovery : public testing::TestWithParam<Death> {};

TEST_P(InDiscovery, CostsOnlyThatDriver) {
  FaultyHost host(GetParam().fault,
                  is_hang(GetParam()) ? Arguments{"--discovery-timeout", kPatience} : Arguments{});
  const Reported run = host.run({"timing"});
  EXPECT_EQ(run.status, 1);
  ASSERT_THAT(run.host().driver_faults(), SizeIs(1));
  const v1::DriverFault& fault = run.host().driver_faults(0);
  EXPECT_EQ(fault.status(), GetParam().status);
  EXPECT_THAT(fault.library(), HasSubstr("driver-0"));
  EXPECT_THAT(fault.error(), HasSubstr(GetParam().call));
  host.expect_survived(run);
}

INSTANTIATE_TEST_SUITE_P(DyingDriver, InDiscovery,
                         testing::Values(Death{"Crash", "crash:clGetPlatformIDs",
                                               v1::STATUS_CRASHED, "clGetPlatformIDs"},
                                         Death{"Abort", "assert:clGetDeviceInfo",
                                               v1::STATUS_CRASHED, "clGetDeviceInfo"},
                                         Death{"Hang", "hang:clGetPlatformIDs",
                                               v1::STATUS_TIMED_OUT, "clGetPlatformIDs"}),
                         name_of);

class InLaunch : public testing::TestWithParam<Death> {};

TEST_P(InLaunch, CostsOnlyThatBenchmark) {
  FaultyHost host(GetParam().fault);
  const Reported run =
      host.run({"launch", "timing", "--timeout", is_hang(GetParam()) ? kPatience : "60s"});
  EXPECT_EQ(run.status, 1);
  const v1::BenchmarkResult& launch = run.benchmark("launch", "faulty");
  EXPECT_EQ(launch.status(), GetParam().status);
  EXPECT_THAT(launch.error(), HasSubstr(GetParam().call));
  EXPECT_EQ(run.benchmark("timing", "faulty").status(), v1::STATUS_OK);
  host.expect_survived(run);
}

INSTANTIATE_TEST_SUITE_P(DyingDriver, InLaunch,
                         testing::Values(Death{"CompilerCrash", "crash:clBuildProgram:offset_copy",
                                               v1::STATUS_CRASHED, "clBuildProgram"},
                                         Death{"CompilerAssert",
                                               "assert:clBuildProgram:offset_copy",
                                               v1::STATUS_CRASHED, "clBuildProgram"},
                                         Death{"CompilerHang", "hang:clBuildProgram:offset_copy",
                                               v1::STATUS_TIMED_OUT, "clBuildProgram"},
                                         Death{"CompilerError", "fail:clBuildProgram:offset_copy",
                                               v1::STATUS_FAILED, "simulated build log"},
                                         Death{"KernelCrash", "crash:clEnqueueNDRangeKernel:empty",
                                               v1::STATUS_CRASHED, "clEnqueueNDRangeKernel"},
                                         Death{"SilentExit", "exit:clEnqueueNDRangeKernel:empty",
                                               v1::STATUS_CRASHED, "clEnqueueNDRangeKernel"}),
                         name_of);

TEST(DyingDriver, KeepsWhatWasMeasuredBeforeTheCrash) {
  FaultyHost host("crash:clEnqueueNDRangeKernel:offset_copy");
  const Reported run = host.run({"launch"});
  EXPECT_EQ(run.benchmark("launch", "faulty").status(), v1::STATUS_CRASHED);
  EXPECT_GT(largest(run.benchmark("launch", "faulty"), "round_trip").value(), 0);
  host.expect_survived(run);
}

TEST(DyingDriver, AFinishThatNeverReturnsTimesOut) {
  FaultyHost host("hang:clFinish");
  const Reported run = host.run({"timing", "--timeout", kPatience});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.benchmark("timing", "faulty").status(), v1::STATUS_TIMED_OUT);
  EXPECT_THAT(run.benchmark("timing", "faulty").error(), HasSubstr("clFinish"));
  host.expect_survived(run);
}

TEST(DyingDriver, TwoThatCannotShareAProcessBothGiveResults) {
  const SimulatedHost host(
      {{.fault = "clash", .name = "simulated one"}, {.fault = "clash", .name = "simulated two"}});
  const Reported run = run_json(Client(host.environment()),
                                {"run", "timing", "--profile", "quick", "--size", "1MiB"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.benchmark("timing", "one").status(), v1::STATUS_OK);
  EXPECT_EQ(run.benchmark("timing", "two").status(), v1::STATUS_OK);
}

// An orphan may stay a zombie where nothing reaps it, as in a container.
bool has_ended(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("State:")) return line.find("zombie") != std::string::npos;
  }
  return true;
}

TEST(DyingAgent, TakesEvenAHangingWorkerWithIt) {
  for (const int signal : {SIGKILL, SIGTERM}) {
    FaultyHost host("hang:clBuildProgram");
    const auto client = host.client.start(host.command({"launch"}));
    const pid_t worker = host.files.hanging_worker(0);
    ASSERT_FALSE(has_ended(worker));
    const std::vector<pid_t> children = host.agent.children();
    host.agent.stop(signal);
    EXPECT_TRUE(eventually([&] {
      return has_ended(worker) && std::ranges::all_of(children, has_ended);
    })) << "after signal "
        << signal;
  }
}

}  // namespace
}  // namespace clbench::test
