// How a device's 8-bit and matrix units are reached. OpenCL C has no one way to do that.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/harness/session.h"

namespace clbench {

// A kernel with the arguments of multiply_add in kernels/compute.cl.
struct ComputeKernel {
  std::string_view source;
  const char* name;
  std::string options;
  // How many times 1,024 multiply-adds a work-item does in a round.
  cl_uint lanes;
  // The extension or instruction that it rests on. Empty if every compiler must build it.
  std::string feature;
  bool needs_sm_90a = false;
};

// Throws a cl::BuildError if the compiler refuses it. Empty if it needs a target that the driver
// does not grant.
std::optional<cl::Kernel> build(Session& session, const ComputeKernel& code);

// The PTX that the driver made of kernels/wgmma.cl, with the instructions that only the target
// sm_90a has. Empty for any other binary.
std::optional<std::string> for_sm_90a(std::string ptx);

// What the device may be able to build, the most direct first. Each throws if there is nothing.
std::vector<ComputeKernel> dot_product_kernels(const cl::Device& device);
std::vector<ComputeKernel> matrix_kernels(const cl::Device& device);

// The longest product of halves that PTX's mma.sync has on this device. Zero if it has none.
int matrix_depth(const cl::Device& device);

}  // namespace clbench
