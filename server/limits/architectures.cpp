#include "server/limits/architectures.h"

#include <algorithm>
#include <array>
#include <string>

#include "common/text/text.h"

namespace clbench::limits {
namespace {

// NVML scales the clock of every kind of memory so that two transfers fit in it.
constexpr unsigned kNvml = 2;
// amdgpu gives the memory controller's clock.
constexpr unsigned kHbm2 = 2;
constexpr unsigned kHbm3 = 4;
constexpr unsigned kGddr6 = 16;

// The lanes are all busy only if the compiler finds instructions to issue side by side.
constexpr double kHardToFill = 0.6;

// The first that fits counts.
// clang-format off
constexpr auto kArchitectures = std::to_array<Architecture>({
    //                                   fp32 fp64 fp16 int32 int8 matrix
    {"sm_20",                            { 32,  0,   0, 16},            kNvml},
    {"sm_21",                            { 48,  4,   0, 16},            kNvml, kHardToFill},
    {"sm_30 sm_32",                      {192,  8,   0, 32},            kNvml, kHardToFill},
    {"sm_35",                            {192,  0,   0, 32},            kNvml, kHardToFill},
    {"sm_37",                            {192, 64,   0, 32},            kNvml, kHardToFill},
    {"sm_50 sm_52",                      {128,  4},                     kNvml},
    {"sm_53 sm_62",                      {128,  4, 256},                kNvml},
    {"sm_60",                            { 64, 32, 128},                kNvml},
    {"sm_61",                            {128,  4},                     kNvml},
    {"sm_70",                            { 64, 32, 128, 64},            kNvml},
    {"sm_75",                            { 64,  2, 128, 64},            kNvml},
    {"sm_80",                            { 64, 32, 256, 64,   0, 1024}, kNvml},
    {"sm_86 sm_89",                      {128,  2,   0, 64},            kNvml},
    {"sm_90",                            {128, 64, 256, 64, 256, 2048}, kNvml, 0.8, 0.8,
     "mma.sync reaches about 60% of it, and wgmma about 90%."},
    {"sm_100 sm_103",                    {128,  0,   0, 64},            kNvml},
    {"sm_120 sm_121",                    {128,  2, 128, 64},            kNvml},
    {"sm_87 sm_110",                     {128},                         kNvml},
    {"sm_*",                             {},                            kNvml},

    {"gfx6* gfx7* gfx8* gfx902 gfx909 gfx90c",
                                         { 64}},
    {"gfx900 gfx906",                    { 64},                         kHbm2},
    {"gfx908",                           { 64, 32,   0,  0,   0,  512}, kHbm2},
    {"gfx90a",                           {128, 64,   0,  0,   0,  512}, kHbm2, kPairedLanes},
    {"gfx942",                           {128, 64,   0,  0,   0, 1024}, kHbm3, kPairedLanes},
    // From here on OpenCL's unit is a pair of the units in AMD's data sheets.
    {"gfx1010 gfx1030 gfx1031 gfx1032 gfx1034",
                                         {128},                         kGddr6},
    {"gfx1011 gfx1012 gfx1033 gfx1035 gfx1036",
                                         {128}},
    {"gfx1100 gfx1101 gfx1102",          {256,  0,   0,  0,   0,  512}, kGddr6, kPairedLanes},
    {"gfx1103 gfx1150 gfx1151",          {256,  0,   0,  0,   0,  512}, 0,      kPairedLanes},
    {"gfx1200 gfx1201",                  {256,  0,   0,  0,   0, 1024}, kGddr6, kPairedLanes},

    // Intel's unit is an execution unit, or vector engine. Its drivers give no memory clock.
    {"intel_11.* intel_12.0 intel_12.1 intel_12.2 intel_12.3 intel_12.4 intel_12.10 intel_12.55 "
     "intel_12.56 intel_12.57",          {  8,  0,  16},                0, kHardToFill},
    {"intel_12.60",                      { 16, 16,  32},                0, kHardToFill},
    {"intel_20.*",                       { 16},                         0, kHardToFill},
});
// clang-format on

bool fits(std::string_view name, std::string_view pattern) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                : name == pattern;
}

}  // namespace

unsigned Architecture::lanes_for(NumberType type) const {
  switch (type) {
    case NumberType::kFp16:
      return lanes.fp16;
    case NumberType::kFp32:
      return lanes.fp32;
    case NumberType::kFp64:
      return lanes.fp64;
    case NumberType::kInt32:
      return lanes.int32;
    case NumberType::kInt8:
      return lanes.int8;
    case NumberType::kMatrixFp16:
      return lanes.matrix_fp16;
  }
  return 0;
}

const Architecture& architecture_named(std::string_view name) {
  static constexpr Architecture kUnknown{};
  const auto* const found = std::ranges::find_if(kArchitectures, [&](const Architecture& each) {
    return std::ranges::any_of(split(each.names, ' '),
                               [&](const std::string& pattern) { return fits(name, pattern); });
  });
  return found == kArchitectures.end() ? kUnknown : *found;
}

}  // namespace clbench::limits
