// What each GPU architecture does in a clock. docs/limits.md names the sources.
#pragma once

#include <string_view>

#include "common/model/vocabulary.h"

namespace clbench::limits {

// The usual share of fp32 where half of the lanes serve only packed or paired instructions.
inline constexpr double kPairedLanes = 0.4;

// Zero stands for what is unknown, or differs between the products of one architecture.
struct Architecture {
  // As `Device.architecture` has them, between spaces. A last `*` stands for any rest.
  std::string_view names;
  // Multiply-adds a clock in what OpenCL counts as a compute unit.
  struct {
    unsigned fp32 = 0, fp64 = 0, fp16 = 0, int32 = 0, int8 = 0, matrix_fp16 = 0;
  } lanes;
  // What each wire of the memory bus carries in one of the clocks that the driver reports.
  unsigned memory_transfers = 0;
  // The least shares of these limits that healthy cards reach.
  double usual_fp32 = 0.8;
  double usual_memory = 0.6;
  // How much of the matrix units' limit each instruction reaches.
  std::string_view matrix_remark;

  unsigned lanes_for(NumberType type) const;
};

// All zeros for one that is not listed.
const Architecture& architecture_named(std::string_view name);

}  // namespace clbench::limits
