// The unchanged product on the simulated devices: each field case's verdict, and its figures back.
#include <gmock/gmock.h>

#include "tests/simulated/lab.h"
#include "tests/simulated/reports.h"

namespace clbench::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

// A command's round trip comes on top of the time that its rate gives, and a sanitizer slows the
// worker's part of it.
#ifdef __SANITIZE_ADDRESS__
constexpr double kTolerance = 0.15;
#else
constexpr double kTolerance = 0.05;
#endif

testing::Matcher<double> near(double truth, double tolerance = kTolerance) {
  return testing::DoubleNear(truth, tolerance * truth);
}

// Every benchmark on one simulated device. Nothing may fail but device times that were withheld.
Reported measure(const SimulatedDriver& driver) {
  const SimulatedHost host({driver});
  Reported run = run_json(Client(host.environment()), {"run", "--profile", "quick"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.device().name(), HasSubstr("simulated"));
  for (const v1::BenchmarkResult& result : run.device().benchmarks()) {
    EXPECT_EQ(result.status(), v1::STATUS_OK) << result.name() << ": " << result.error();
    for (const v1::Measurement& row : result.measurements()) {
      EXPECT_TRUE(!is_failure(row.status()) || row.clock() == v1::CLOCK_DEVICE)
          << row.metric() << ": " << row.reason();
    }
  }
  return run;
}

std::vector<std::string> warnings(const Reported& run) {
  return codes(run.device(), v1::SEVERITY_WARNING);
}
std::vector<std::string> notes(const Reported& run) {
  return codes(run.device(), v1::SEVERITY_NOTE);
}

double pageable(const Reported& run, const std::string& benchmark, const std::string& metric,
                const std::string& direction) {
  return largest(run.benchmark(benchmark), metric,
                 {{"direction", direction}, {"memory", "pageable"}})
      .value();
}

double mapping_rate(const Reported& run, const std::string& metric, const std::string& allocation,
                    const std::string& use = "warm") {
  const v1::Measurement row =
      largest(run.benchmark("map"), metric,
              {{"allocation", allocation}, {"access", "write"}, {"use", use}});
  return size_of(row) / row.value();
}

TEST(SimulatedLab, Gtx660mBlocks) {
  const Reported run = measure({.model = "gtx-660m", .lanes = 16});
  EXPECT_EQ(run.device().opencl_version(), "1.1");
  EXPECT_THAT(warnings(run), ElementsAre("nonblocking-blocks"));
  EXPECT_THAT(pageable(run, "transfer", "bandwidth", "h2d"), near(128e6 / 26.12e-3));
  EXPECT_THAT(pageable(run, "transfer", "bandwidth", "d2h"), near(128e6 / 26.84e-3));
  EXPECT_THAT(pageable(run, "overlap", "enqueue_share", "h2d"), near(25.85 / 26.12));
  EXPECT_THAT(pageable(run, "overlap", "enqueue_share", "d2h"), near(26.80 / 26.84));
}

TEST(SimulatedLab, HdGraphics4000DoesNotBlockAndMapsForFree) {
  const Reported run = measure({.model = "hd-4000"});
  EXPECT_THAT(warnings(run), IsEmpty());
  EXPECT_THAT(notes(run), AllOf(Contains("zero-copy"), Not(Contains("nonblocking-blocks")),
                                Not(Contains("write-map-reads-back"))));
  EXPECT_THAT(pageable(run, "transfer", "bandwidth", "h2d"), near(128e6 / 30.85e-3));
  EXPECT_THAT(pageable(run, "transfer", "bandwidth", "d2h"), near(128e6 / 23.53e-3));
  EXPECT_NEAR(pageable(run, "overlap", "enqueue_share", "h2d"), 1.82 / 30.85, kTolerance / 2);
  EXPECT_NEAR(pageable(run, "overlap", "enqueue_share", "d2h"), 1.04 / 23.53, kTolerance / 2);
  // A free map is a short time, not an infinite or a zero rate.
  EXPECT_THAT(largest(run.benchmark("map"), "map_time", {{"use", "warm"}}).value(),
              AllOf(testing::Gt(0), testing::Lt(500e-6)));
}

TEST(SimulatedLab, XeonPhiOverlapsNothing) {
  const Reported run = measure({.model = "xeon-phi", .lanes = 16});
  EXPECT_EQ(run.device().type(), v1::DEVICE_TYPE_ACCELERATOR);
  EXPECT_THAT(warnings(run), AllOf(Contains("no-compute-overlap"),
                                   testing::IsSubsetOf({"no-compute-overlap", "no-host-overlap"})));
  EXPECT_THAT(pageable(run, "transfer", "bandwidth", "h2d"), near(0x1p30 / 0.161));
  EXPECT_LT(pageable(run, "overlap", "enqueue_share", "h2d"), 0.2);
}

// Host work is real work, whose time varies, so this verdict gets more than a quick run's samples.
TEST(SimulatedLab, XeonPhiPutsOffItsCopyFlushedOrNot) {
  const SimulatedHost host({SimulatedDriver{.model = "xeon-phi"}});
  const Reported run =
      run_json(Client(host.environment()),
               {"run", "overlap", "--size", "16MiB", "--where", "direction=h2d,memory=pinned"});
  EXPECT_THAT(warnings(run), ElementsAre("no-compute-overlap", "no-host-overlap"));
  EXPECT_THAT(run.benchmark("overlap").findings(0).message(), HasSubstr("put off until"));
  EXPECT_THAT(rows(run.benchmark("overlap"), "host_overlap"),
              AllOf(testing::SizeIs(2),
                    Each(testing::Property(&v1::Measurement::value, testing::Lt(0.2)))));
}

TEST(SimulatedLab, Radeon7970UnmapsSlowly) {
  const Reported run = measure({.model = "radeon-7970", .lanes = 16});
  EXPECT_THAT(warnings(run), ElementsAre("event-timer-unreliable", "slow-map"));
  EXPECT_THAT(notes(run), Not(Contains("zero-copy")));
  for (const std::string allocation : {"alloc_host", "use_host"}) {
    EXPECT_THAT(mapping_rate(run, "unmap_time", allocation), near(2.7e9 / 1.76));
  }
  EXPECT_THAT(mapping_rate(run, "unmap_time", "alloc_host", "first"), near(2.7e9 / 2.39));
}

TEST(SimulatedLab, TeslaM2050ReadsBackForAWriteMap) {
  const Reported run = measure({.model = "tesla-m2050", .lanes = 16});
  EXPECT_THAT(warnings(run), ElementsAre("event-timer-unreliable"));
  EXPECT_THAT(notes(run), IsSupersetOf({"write-map-reads-back", "host-time-includes-wait"}));
  EXPECT_THAT(mapping_rate(run, "map_time", "alloc_host"), near(2.52e9 / 0.83));
  EXPECT_THAT(mapping_rate(run, "unmap_time", "alloc_host"), near(2.52e9 / 0.53));
  EXPECT_THAT(mapping_rate(run, "unmap_time", "use_host"), near(2.52e9 / 0.48));
  EXPECT_THAT(
      rows(run.benchmark("timing"), "launch_overhead", {}, v1::CLOCK_DEVICE).front().value(),
      near(218e-6, 6 * kTolerance));
}

TEST(SimulatedLab, Rv730IsBoundByDispatch) {
  const Reported run = measure({.model = "rv730", .lanes = 16});
  EXPECT_THAT(warnings(run), ElementsAre("dispatch-bound"));
  const v1::BenchmarkResult& launch = run.benchmark("launch");
  EXPECT_THAT(largest(launch, "work_item_rate", {{"local_size", "32"}}).value(), near(7.5e8));
  EXPECT_THAT(rows(launch, "offset_copy_bandwidth", {{"local_size", "32"}}),
              Each(testing::Property(&v1::Measurement::value, near(6e9))));
}

// The simulator speeds up pages of zeros and buffers in host memory, so the right rate also shows
// that the benchmarks use neither.
TEST(SimulatedLab, AHealthyDeviceGetsItsRatesBackAndNoWarning) {
  const Reported run = measure({.lanes = 16});
  EXPECT_THAT(warnings(run), IsEmpty());
  for (const auto& [direction, rate] :
       {std::pair("h2d", 6e9), {"d2h", 6e9}, {"bidirectional", 12e9}, {"d2d", 10e9}}) {
    Labels labels = {{"direction", direction}};
    if (direction != std::string("d2d")) labels["memory"] = "pinned";
    EXPECT_THAT(largest(run.benchmark("transfer"), "bandwidth", labels).value(), near(rate))
        << direction;
  }
  const v1::BenchmarkResult& memory = run.benchmark("memory");
  for (const std::string access : {"read", "write", "copy"}) {
    EXPECT_THAT(largest(memory, "bandwidth", {{"space", "global"}, {"access", access}}).value(),
                near(20e9))
        << access;
  }
  EXPECT_THAT(largest(memory, "bandwidth", {{"space", "local"}}).value(), near(100e9));
  EXPECT_THAT(largest(memory, "latency").value(), near(400e-9, 2 * kTolerance));
  EXPECT_THAT(largest(run.benchmark("compute"), "peak", {{"type", "fp32"}}).value(), near(100e9));
}

TEST(SimulatedLab, TheRealClockAgreesWithAKnownRate) {
  const SimulatedHost host({{.model = "slow"}});
  const Reported run = run_json(Client(host.environment_with_real_clock()),
                                {"run", "transfer", "--profile", "quick", "--size", "4MiB",
                                 "--where", "metric=bandwidth,direction=h2d,memory=pageable"});
  // A busy machine can only make it slower.
  EXPECT_THAT(pageable(run, "transfer", "bandwidth", "h2d"),
              AllOf(testing::Gt(10e6), testing::Le(40e6)));
}

TEST(SimulatedLab, OneCommandPrintsTheLabsTable) {
  const Outcome lab =
      run({program("clbench-simulated-lab"), "run", "launch", "--profile", "quick"});
  EXPECT_EQ(lab.status, 0) << lab.err;
  for (const char* text : {"simulated GTX 660M", "simulated HD Graphics 4000", "simulated Xeon Phi",
                           "simulated Radeon 7970", "simulated Tesla M2050",
                           "simulated Radeon RV730", "dispatch-bound"}) {
    EXPECT_THAT(lab.out, HasSubstr(text));
  }
}

}  // namespace
}  // namespace clbench::test
