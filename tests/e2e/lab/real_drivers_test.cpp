// The verdicts on the two real drivers that every test machine has.
#include <gmock/gmock.h>

#include "tests/simulated/reports.h"

namespace clbench::test {
namespace {

using testing::IsEmpty;
using testing::IsSupersetOf;

// No CPU copies this fast. A benchmark that trusts rusticl's clFinish reads thousands of GB/s.
constexpr double kAbsurdRate = 1000e9;

TEST(RealDrivers, RusticlIsCaughtOutAndGivesNoAbsurdFigure) {
  const Client client(rusticl());
  const Reported run =
      run_json(client, {"run", "transfer", "timing", "--profile", "quick", "--size", "4MiB"});
  EXPECT_EQ(run.status, 0);
  for (const v1::BenchmarkResult& result : run.device().benchmarks()) {
    for (const v1::Measurement& row : result.measurements()) {
      if (!is_measured(row) || row.unit() == "ratio") continue;
      EXPECT_GT(row.value(), 0) << row.metric();
      EXPECT_LT(row.value(), row.unit() == "s" ? 60 : kAbsurdRate) << row.metric();
    }
  }
  if (!run.device().driver_version().starts_with("22.3")) {
    GTEST_SKIP() << "these faults are Mesa 22.3's, and this is " << run.device().driver_version();
  }
  EXPECT_THAT(codes(run.device(), v1::SEVERITY_WARNING),
              IsSupersetOf({"event-timer-unreliable", "finish-returns-early"}));
  EXPECT_THROW(rows(run.benchmark("timing"), "device_time", {}, v1::CLOCK_DEVICE),
               std::runtime_error);
  const Outcome night = client.run({"nightly", "timing", "--profile", "quick"});
  EXPECT_EQ(night.status, 3);
  EXPECT_THAT(night.out, testing::HasSubstr("finish-returns-early"));
  EXPECT_THAT(night.out, testing::HasSubstr("event-timer-unreliable"));
}

TEST(RealDrivers, PoclGetsNoWarning) {
  const Reported run = run_json(Client(pocl()), {"run", "transfer", "overlap", "map", "launch",
                                                 "timing", "--profile", "quick", "--size", "8MiB"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.device().benchmarks_size(), 5);
  EXPECT_THAT(codes(run.device(), v1::SEVERITY_WARNING), IsEmpty());
}

}  // namespace
}  // namespace clbench::test
