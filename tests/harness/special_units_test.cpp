#include "server/harness/special_units.h"

#include <gmock/gmock.h>

namespace clbench {
namespace {

// The header is as NVIDIA's driver 580 writes it for an H100.
constexpr const char* kHeader = "//\n\n.version 9.0\n.target sm_90, texmode_independent\n";
constexpr const char* kBody = "\t//sm_90a wgmma.fence.sync.aligned;\n\t// end inline asm\n";

TEST(Ptx, GetsTheTargetAndTheInstructionsOfSm90a) {
  const std::string wanted =
      "//\n\n.version 9.0\n.target sm_90a, texmode_independent\n"
      "\twgmma.fence.sync.aligned;\n\t// end inline asm\n";
  EXPECT_EQ(for_sm_90a(std::string(kHeader) + kBody), wanted);
  EXPECT_THAT(for_sm_90a(std::string("\n.target sm_90a\n") + kBody),
              testing::Optional(testing::StartsWith("\n.target sm_90a\n")));
}

TEST(Ptx, IsLeftAloneIfItIsAnythingElse) {
  EXPECT_EQ(for_sm_90a(""), std::nullopt);
  EXPECT_EQ(for_sm_90a("\177ELF"), std::nullopt);
  EXPECT_EQ(for_sm_90a(std::string("\n.target sm_80\n") + kBody), std::nullopt);
  // A compiler that drops comments has dropped the instructions.
  EXPECT_EQ(for_sm_90a(kHeader), std::nullopt);
}

}  // namespace
}  // namespace clbench
