// Limits and `below-limit` on every recording of a real, healthy card.
#include <filesystem>

#include "common/model/json.h"
#include "common/text/text.h"
#include "server/limits/limits.h"
#include "tests/findings/figures.h"
#include "tests/support/process.h"

namespace clbench::test {
namespace {

std::vector<std::string> recordings() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(CLBENCH_RECORDINGS)) {
    if (file.path().extension() == ".xz") names.push_back(file.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// Older recordings lack these readings. They are NVIDIA's figures for the H100 and the H200.
void complete(v1::Device& device) {
  if (!device.architecture().empty()) return;
  device.set_architecture("sm_90");
  for (v1::BenchmarkResult& result : *device.mutable_benchmarks()) {
    const bool h200 = device.memory_bytes() > 100e9;
    result.mutable_context()->set_memory_bus_bits(h200 ? 6016 : 5120);
    result.mutable_context()->set_max_memory_clock_hertz(h200 ? 3201e6 : 2619e6);
  }
}

bool warns(const v1::Device& device, const v1::BenchmarkResult& result, v1::Severity least) {
  return std::ranges::any_of(findings::judge(device, result), [&](const v1::Finding& found) {
    return found.code() == "below-limit" && found.severity() >= least;
  });
}

v1::BenchmarkResult slowed(v1::BenchmarkResult result, double factor) {
  for (v1::Measurement& row : *result.mutable_measurements()) {
    if (!row.has_limit()) continue;
    row.set_value(factor * row.value());
    row.set_ci_low(factor * row.ci_low());
    row.set_ci_high(factor * row.ci_high());
  }
  return result;
}

void expect_plausible_shares(const v1::BenchmarkResult& result) {
  const bool on_the_card = result.name() == "memory" || result.name() == "compute";
  for (const v1::Measurement& row : result.measurements()) {
    const std::string type = label(row.labels(), "type");
    const bool streams = row.unit() == "B/s" && label(row.labels(), "space") == "global";
    if (on_the_card && has_figure(&row) && (streams || type == "fp32" || type == "fp64")) {
      EXPECT_GT(row.value() / row.limit(), 0.8) << row.DebugString();
    }
    if (row.has_limit() || streams) {
      // At times an H100 computes one clock step, 0.8%, faster than its sensor reads.
      const double slack = result.name() == "compute" ? 1.01 : 1;
      EXPECT_LE(row.value(), slack * row.limit()) << row.DebugString();
    }
  }
}

using Recorded = testing::TestWithParam<std::string>;

TEST_P(Recorded, IsNearItsLimitsUntilItsFiguresAreCut) {
  const Outcome unpacked = run({"xz", "-dc", CLBENCH_RECORDINGS "/" + GetParam()});
  ASSERT_EQ(unpacked.status, 0) << unpacked.err;
  for (const std::string& line : split(trim(unpacked.out), '\n')) {
    v1::Report report;
    from_json(line, report);
    v1::Device& device = *report.mutable_hosts(0)->mutable_devices(0);
    complete(device);
    for (v1::BenchmarkResult& result : *device.mutable_benchmarks()) {
      SCOPED_TRACE(report.run_id() + " " + result.name());
      limits::add_limits(device, result);
      expect_plausible_shares(result);
      EXPECT_FALSE(warns(device, result, v1::SEVERITY_UNSPECIFIED));
      if (is_disturbed(result) ||
          (result.name() != "transfer" && result.name() != "memory" && result.name() != "compute"))
        continue;
      EXPECT_TRUE(warns(device, slowed(result, 0.45), v1::SEVERITY_UNSPECIFIED));
      EXPECT_TRUE(warns(device, slowed(result, 0.25), v1::SEVERITY_WARNING));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(RealCards, Recorded, testing::ValuesIn(recordings()));

}  // namespace
}  // namespace clbench::test
