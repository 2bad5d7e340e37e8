// Drivers that stay up, but give wrong data, wrong times or errors.
#include "tests/e2e/faults/faulty_host.h"

namespace clbench::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> warnings(const v1::Device& device) {
  return codes(device, v1::SEVERITY_WARNING);
}

TEST(WrongData, OneFlippedBitIsReportedWithItsOffset) {
  for (const auto& [call, direction] : {std::pair("clEnqueueWriteBuffer", "h2d"),
                                        {"clEnqueueReadBuffer", "d2h"},
                                        {"clEnqueueCopyBuffer", "d2d"}}) {
    SCOPED_TRACE(call);
    FaultyHost host(std::string("flip:") + call);
    const Reported run = host.run({"transfer"});
    EXPECT_EQ(run.status, 1);
    const v1::BenchmarkResult& transfer = run.benchmark("transfer", "faulty");
    EXPECT_EQ(transfer.status(), v1::STATUS_CORRUPT);
    EXPECT_THAT(transfer.error(), HasSubstr("offset 123457"));
    EXPECT_THROW(rows(transfer, "bandwidth", {{"direction", direction}}), std::runtime_error);
    host.expect_survived(run);
  }
}

TEST(WrongData, ACorruptBenchmarkDoesNotSpoilTheNext) {
  FaultyHost host("flip:clEnqueueCopyBuffer");
  const Reported run = host.run({"transfer", "timing"});
  EXPECT_EQ(run.benchmark("transfer", "faulty").status(), v1::STATUS_CORRUPT);
  EXPECT_EQ(run.benchmark("timing", "faulty").status(), v1::STATUS_OK);
}

// The quickest way to be fast is to do nothing.
TEST(WrongData, WorkThatWasNeverDoneIsNotAResult) {
  const std::string kernel = "drop:clEnqueueNDRangeKernel:";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"drop:clEnqueueWriteBuffer", "transfer"},
      {"drop:clEnqueueReadBuffer", "transfer"},
      {kernel + "spin", "overlap"},
      {kernel + "process", "overlap"},
      {kernel + "fill_pattern", "map"},
      {kernel + "find_mismatch", "map"},
      {kernel + "offset_copy", "launch"},
      {kernel + "compare_buffers", "timing"},
      {kernel + "global_read", "memory"},
      {kernel + "global_write", "memory"},
      {kernel + "global_copy", "memory"},
      {kernel + "local_read", "memory"},
      {kernel + "chase", "memory"},
      {kernel + "multiply_add", "compute"}};
  FaultyHost host("");
  for (const auto& [fault, benchmark] : cases) {
    host.files.set_fault(0, fault);
    const Reported run = host.run({benchmark, "--device", "faulty"});
    EXPECT_EQ(run.benchmark(benchmark).status(), v1::STATUS_CORRUPT) << fault;
  }
}

TEST(WrongTimes, AreWithheldWhileHostTimesStay) {
  for (const char* fault : {"events-backwards", "events-in-ticks", "events-constant"}) {
    SCOPED_TRACE(fault);
    FaultyHost host(fault);
    const Reported run = host.run({"timing", "launch"});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(warnings(run.device("faulty")), ElementsAre("event-timer-unreliable"));
    EXPECT_THAT(warnings(run.device("healthy")), IsEmpty());
    for (const v1::BenchmarkResult& result : run.device("faulty").benchmarks()) {
      for (const v1::Measurement& row : result.measurements()) {
        EXPECT_FALSE(row.clock() == v1::CLOCK_DEVICE && row.has_value()) << row.metric();
      }
    }
    EXPECT_GT(largest(run.benchmark("timing", "faulty"), "host_time").value(), 0);
    host.expect_survived(run);
  }
}

TEST(WrongTimes, AFinishThatReturnsEarlyInflatesNoRate) {
  FaultyHost host("early-finish");
  const Reported run = host.run({"transfer", "timing"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(warnings(run.device("faulty")), ElementsAre("finish-returns-early"));
  for (const auto& [direction, truth] :
       {std::pair("h2d", 6e9), {"d2h", 6e9}, {"bidirectional", 12e9}}) {
    for (const v1::Measurement& row :
         rows(run.benchmark("transfer", "faulty"), "bandwidth", {{"direction", direction}})) {
      EXPECT_LT(row.value(), 1.1 * truth) << direction;
    }
  }
  host.expect_survived(run);
}

TEST(WrongTimes, ATransferFasterThanItsLinkIsFlagged) {
  // Four lanes of sixteen at 5 GT/s allow 2 GB/s, and this device moves 40 MB/s.
  const SimulatedHost host({{.model = "slow", .lanes = 4}, {.lanes = 4, .slot_lanes = 4}});
  const Reported run = run_json(Client(host.environment()),
                                {"run", "transfer", "--profile", "quick", "--size", "1MiB"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(warnings(run.device("slow")), ElementsAre("link-degraded"));
  EXPECT_THAT(warnings(run.device("healthy")), ElementsAre("above-link-limit"));
}

TEST(SmallCard, ClampsALargeSizeAndSaysSo) {
  const SimulatedHost host({SimulatedDriver()});
  const Reported run =
      run_json(Client(host.environment()), {"run", "transfer", "--profile", "quick", "--size",
                                            "1GB", "--where", "direction=h2d,memory=pinned"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(size_of(largest(run.benchmark("transfer"), "bandwidth")),
            run.device().max_allocation_bytes());
  EXPECT_THAT(run.benchmark("transfer").notes(), Contains(HasSubstr("clamped")));
}

TEST(FailedAllocation, IsNeverAPass) {
  // Many drivers allocate at first use, and fail only then.
  for (const char* fault : {"fail:clCreateBuffer", "fail:clEnqueueWriteBuffer"}) {
    SCOPED_TRACE(fault);
    FaultyHost host(fault);
    const Reported run = host.run({"transfer", "map", "memory"});
    EXPECT_EQ(run.status, 1);
    for (const v1::BenchmarkResult& result : run.device("faulty").benchmarks()) {
      EXPECT_EQ(result.status(), v1::STATUS_FAILED) << result.name();
      EXPECT_THAT(result.error(), HasSubstr("CL_MEM_OBJECT_ALLOCATION_FAILURE"));
    }
    host.expect_survived(run);
  }
}

TEST(EmptyPlatform, IsNoFault) {
  FaultyHost host("no-device");
  const Reported run = host.run({"timing"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.host().driver_faults(), IsEmpty());
  host.expect_survived(run);
}

}  // namespace
}  // namespace clbench::test
