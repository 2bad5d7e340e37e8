#include "server/host/software.h"

#include <gmock/gmock.h>

#include "common/os/system.h"
#include "tests/support/process.h"

namespace clbench::host {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

TEST(Distribution, IsWhatOsReleaseCallsIt) {
  const test::TempFolder root;
  EXPECT_EQ(distribution(root.path()), "");
  root.write("usr/lib/os-release", "NAME='Plain'\nVERSION_ID=3\n");
  EXPECT_EQ(distribution(root.path()), "Plain 3");
  root.write("etc/os-release", "# Remark\nNAME=Rocky\nPRETTY_NAME=\"Rocky \\\"8\\\"\"\r\n");
  EXPECT_EQ(distribution(root.path()), "Rocky \"8\"");
}

TEST(OpenclEnvironment, HasTheDriversVariablesAndNoSecret) {
  os::set_variable("HSA_XNACK", "");
  for (const char* name : {"NVIDIA_API_KEY", "POCL_TOKEN", "AMD_OCL_BUILD_OPTIONS"})
    os::set_variable(name, "hunter2");
  EXPECT_THAT(opencl_environment(), Contains(Pair("HSA_XNACK", "")));
  EXPECT_THAT(opencl_environment(), Contains(Pair("AMD_OCL_BUILD_OPTIONS", "(not shown)")));
  EXPECT_THAT(opencl_environment(), Not(Contains(Pair(testing::_, HasSubstr("hunter2")))));
}

}  // namespace
}  // namespace clbench::host
