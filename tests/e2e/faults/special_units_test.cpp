// int8 and matrix_fp16 on a simulated card that has them.
#include "tests/e2e/faults/faulty_host.h"

namespace clbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

Reported run_with(const std::string& fault, Arguments arguments) {
  const SimulatedHost host({{.model = "special-units", .fault = fault}});
  arguments.insert(arguments.begin(), {"run", "compute", "--profile", "quick"});
  return run_json(Client(host.environment()), arguments);
}

v1::Measurement row_of(const Reported& run, const std::string& type) {
  for (const v1::Measurement& row : run.benchmark("compute").measurements()) {
    if (label(row.labels(), "type") == type) return row;
  }
  throw std::runtime_error("no row for " + type);
}

TEST(SpecialUnits, ReadTheirTrueRates) {
  const Reported run = run_with("", {});
  EXPECT_NEAR(row_of(run, "int8").value(), 200e9, 30e9);
  EXPECT_EQ(row_of(run, "int8").unit(), "OP/s");
  EXPECT_EQ(label(row_of(run, "int8").details(), "through"), "dp4a");
  EXPECT_NEAR(row_of(run, "matrix_fp16").value(), 800e9, 120e9);
  EXPECT_EQ(label(row_of(run, "matrix_fp16").details(), "through"), "wgmma");
  EXPECT_THAT(run.benchmark("compute").notes(), IsEmpty());
}

TEST(SpecialUnits, UseTheOlderInstructionIfTheDriverRefusesAChangedBinary) {
  const v1::Measurement row = row_of(
      run_with("fail:clCreateProgramWithBinary", {"--where", "type=matrix_fp16"}), "matrix_fp16");
  EXPECT_EQ(label(row.details(), "through"), "mma.sync");
  EXPECT_NEAR(row.value(), 800e9, 120e9);
}

TEST(SpecialUnits, AreUnsupportedWhereTheCompilerRefusesThem) {
  const Reported run = run_with("fail:clBuildProgram:dot_products", {});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(row_of(run, "int8").status(), v1::STATUS_UNSUPPORTED);
  EXPECT_THAT(row_of(run, "int8").reason(), HasSubstr("the compiler refuses dp4a"));
  EXPECT_EQ(row_of(run, "matrix_fp16").status(), v1::STATUS_OK);
}

TEST(SpecialUnits, CostOnlyThemselvesHoweverTheyFail) {
  for (const auto& [fault, status] :
       {std::pair("drop:clEnqueueNDRangeKernel:matrix_products", v1::STATUS_CORRUPT),
        {"crash:clBuildProgram:matrix_products", v1::STATUS_CRASHED},
        {"assert:clBuildProgram:dot_products", v1::STATUS_CRASHED},
        {"hang:clEnqueueNDRangeKernel:matrix_products", v1::STATUS_TIMED_OUT}}) {
    SCOPED_TRACE(fault);
    const Reported run = run_with(fault, {"timing", "--size", "1MiB", "--timeout",
                                          status == v1::STATUS_TIMED_OUT ? "4s" : "60s"});
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.benchmark("compute").status(), v1::STATUS_OK);
    EXPECT_EQ(run.benchmark("timing").status(), v1::STATUS_OK);
    EXPECT_NEAR(row_of(run, "fp32").value(), 100e9, 15e9);
    EXPECT_NEAR(row_of(run, "fp64").value(), 100e9, 15e9);
    EXPECT_EQ(row_of(run, "matrix_fp16").status(), status);
    EXPECT_FALSE(row_of(run, "matrix_fp16").has_value());
    EXPECT_THAT(run.benchmark("compute").notes(),
                Contains(HasSubstr("no figure for type=matrix_fp16")));
  }
}

TEST(SpecialUnits, FailTheBenchmarkWhenTheyAreAllThatWasAskedFor) {
  const Reported run =
      run_with("drop:clEnqueueNDRangeKernel:dot_products", {"--where", "type=int8"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.benchmark("compute").status(), v1::STATUS_CORRUPT);
}

TEST(SpecialUnits, DoNotHideWrongDataInThePlainTypes) {
  const Reported run = run_with("drop:clEnqueueNDRangeKernel:multiply_add", {});
  EXPECT_EQ(run.benchmark("compute").status(), v1::STATUS_CORRUPT);
}

}  // namespace
}  // namespace clbench::test
