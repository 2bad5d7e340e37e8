#include "server/harness/special_units.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "embedded/dot.cl.h"
#include "embedded/matrix.cl.h"
#include "embedded/mma.cl.h"
#include "embedded/wgmma.cl.h"
#include "server/harness/faults.h"

namespace clbench {
namespace {

constexpr const char* kAmdQueries = "cl_amd_device_attribute_query";

// 90 for 9.0. Zero for a device that is not NVIDIA's.
cl_uint compute_capability(const cl::Device& device) {
  if (!has_extension(device, "cl_nv_device_attribute_query")) return 0;
  cl_uint major = 0;
  cl_uint minor = 0;
  device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major);
  device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &minor);
  return 10 * major + minor;
}

ComputeKernel matrix_kernel(const std::string& macro, std::size_t value, cl_uint lanes,
                            const std::string& feature) {
  static const std::string kSource =
      std::string(kernels::mma_cl).append(kernels::wgmma_cl).append(kernels::matrix_cl);
  return {kSource, "matrix_products",
          "-D" + macro + "=" + std::to_string(value) + " -DLANES=" + std::to_string(lanes), lanes,
          feature};
}

}  // namespace

std::optional<std::string> for_sm_90a(std::string ptx) {
  constexpr std::string_view kTarget = "\n.target sm_90";
  constexpr std::string_view kLater = "//sm_90a ";
  const std::size_t target = ptx.find(kTarget);
  if (target == std::string::npos || ptx.find(kLater) == std::string::npos) return std::nullopt;
  if (const std::size_t end = target + kTarget.size(); ptx[end] != 'a') ptx.insert(end, "a");
  return boost::replace_all_copy(ptx, kLater, "");
}

// NVIDIA's binaries are PTX text. No build option chooses sm_90a: -cl-nv-arch drops the letter.
std::optional<cl::Kernel> build(Session& session, const ComputeKernel& code) {
  cl::Kernel kernel = session.kernel(code.source, code.name, code.options);
  if (!code.needs_sm_90a) return kernel;
  try {
    const std::vector<unsigned char> binary =
        session.program(code.source, code.options).getInfo<CL_PROGRAM_BINARIES>().at(0);
    const std::optional<std::string> ptx = for_sm_90a({binary.begin(), binary.end()});
    if (!ptx) return std::nullopt;
    const cl::Program program(session.context(), {session.device()}, {{ptx->begin(), ptx->end()}});
    program.build(std::vector{session.device()});
    return cl::Kernel(program, code.name);
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

int matrix_depth(const cl::Device& device) {
  const cl_uint capability = compute_capability(device);
  if (capability >= 80) return 16;
  if (capability >= 75) return 8;
  return capability >= 70 ? 4 : 0;
}

std::vector<ComputeKernel> dot_product_kernels(const cl::Device& device) {
  constexpr const char* kKhronos = "cl_khr_integer_dot_product";
  constexpr const char* kArm = "cl_arm_integer_dot_product_accumulate_int8";
  std::vector<ComputeKernel> all;
  const auto add = [&](const char* options, const char* feature) {
    all.push_back({kernels::dot_cl, "dot_products", options, sizeof(cl_uchar4), feature});
  };
  if (compute_capability(device) >= 61) add("-DPTX", "dp4a");
  if (has_extension(device, kArm)) add("-DARM", kArm);
  if (has_extension(device, kKhronos)) {
    add("-DKHRONOS", kKhronos);
    // A compiler may declare its functions only in the language that has feature macros.
    if (opencl_version(device) >= 30) add("-DKHRONOS -cl-std=CL3.0", kKhronos);
  }
  // No query says which of AMD's cards have it, but the compiler knows.
  if (has_extension(device, kAmdQueries)) add("-DAMD", "v_dot4_u32_u8");
  if (all.empty()) {
    throw unsupported(std::string("the device lacks ") + kKhronos +
                      ", and the dot products of NVIDIA, AMD and Arm");
  }
  return all;
}

std::vector<ComputeKernel> matrix_kernels(const cl::Device& device) {
  constexpr const char* kIntel = "cl_intel_subgroup_matrix_multiply_accumulate";
  if (const int depth = matrix_depth(device)) {
    const ComputeKernel by_warp =
        matrix_kernel("MATRIX_DEPTH", depth, depth == 4 ? 8 : 4, "mma.sync");
    if (compute_capability(device) != 90) return {by_warp};
    ComputeKernel by_group = matrix_kernel("WARP_GROUP", 128, 8, "wgmma");
    by_group.needs_sm_90a = true;
    return {by_group, by_warp};
  }
  if (has_extension(device, kIntel)) {
    // The extension's functions are defined only for a device's smallest sub-group.
    std::vector<std::size_t> sizes;
    device.getInfo(CL_DEVICE_SUB_GROUP_SIZES_INTEL, &sizes);
    const std::size_t size = sizes.empty() ? 0 : std::ranges::min(sizes);
    if (size == 8 || size == 16) return {matrix_kernel("INTEL_GROUP", size, 8, kIntel)};
  }
  cl_uint wave = 0;
  if (has_extension(device, kAmdQueries))
    clGetDeviceInfo(device(), CL_DEVICE_WAVEFRONT_WIDTH_AMD, sizeof wave, &wave, nullptr);
  if (wave == 32) return {matrix_kernel("AMD_WAVE", wave, 8, "v_wmma_f32_16x16x16_f16")};
  if (wave == 64) return {matrix_kernel("AMD_WAVE", wave, 4, "v_mfma_f32_16x16x16f16")};
  throw unsupported("the device offers none of the matrix units of NVIDIA, AMD and Intel");
}

}  // namespace clbench
