#include "server/host/software.h"

#include "common/os/environment.h"
#include "common/text/text.h"

namespace clbench::host {
namespace {

// Whole names, since reports get published and a prefix would let NVIDIA_API_KEY through.
constexpr std::string_view kShown =
    "LD_LIBRARY_PATH LD_PRELOAD OCL_ICD_FILENAMES OCL_ICD_VENDORS OPENCL_LAYERS OPENCL_VENDOR_PATH "
    "CUDA_CACHE_DISABLE CUDA_DEVICE_MAX_CONNECTIONS CUDA_DEVICE_ORDER CUDA_LAUNCH_BLOCKING "
    "CUDA_MODULE_LOADING CUDA_MPS_ACTIVE_THREAD_PERCENTAGE CUDA_VISIBLE_DEVICES "
    "NVIDIA_DRIVER_CAPABILITIES NVIDIA_VISIBLE_DEVICES "
    "AMD_DIRECT_DISPATCH AMD_LOG_LEVEL AMD_SERIALIZE_COPY AMD_SERIALIZE_KERNEL GPU_DEVICE_ORDINAL "
    "GPU_FORCE_64BIT_PTR GPU_MAX_ALLOC_PERCENT GPU_MAX_HEAP_SIZE GPU_MAX_HW_QUEUES "
    "GPU_SINGLE_ALLOC_PERCENT HIP_VISIBLE_DEVICES HSA_ENABLE_INTERRUPT HSA_ENABLE_SDMA "
    "HSA_OVERRIDE_GFX_VERSION HSA_XNACK ROCR_VISIBLE_DEVICES ROC_ENABLE_PRE_VEGA "
    "CL_CONFIG_CPU_TARGET_ARCH CL_CONFIG_CPU_VECTORIZER_MODE CL_CONFIG_USE_VECTORIZER "
    "IGC_EnableDPEmulation NEOReadDebugKeys OverrideDefaultFP64Settings ZE_AFFINITY_MASK "
    "ZE_FLAT_DEVICE_HIERARCHY "
    "DRI_PRIME LP_NUM_THREADS MESA_LOADER_DRIVER_OVERRIDE RUSTICL_CL_VERSION RUSTICL_DEBUG "
    "RUSTICL_DEVICE_TYPE RUSTICL_ENABLE RUSTICL_FEATURES "
    "POCL_AFFINITY POCL_CACHE_DIR POCL_CPU_MAX_CU_COUNT POCL_DEBUG POCL_DEVICES POCL_KERNEL_CACHE "
    "POCL_MAX_PTHREAD_COUNT POCL_MAX_WORK_GROUP_SIZE POCL_MEMORY_LIMIT POCL_WORK_GROUP_METHOD";
// A compiler's options can define anything, so only their presence is told.
constexpr std::string_view kHidden =
    "AMD_OCL_BUILD_OPTIONS AMD_OCL_BUILD_OPTIONS_APPEND POCL_EXTRA_BUILD_FLAGS";
constexpr std::size_t kLongestValue = 1024;

std::string shortened(std::string_view value) {
  return clean_text(value.substr(0, kLongestValue)) + (value.size() > kLongestValue ? "…" : "");
}

// os-release quotes its values as a shell would.
std::string unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && value.front() == value.back() &&
                      (value.front() == '"' || value.front() == '\'');
  const bool literal = quoted && value.front() == '\'';
  if (quoted) value = value.substr(1, value.size() - 2);
  std::string text;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (!literal && value[i] == '\\' && i + 1 < value.size()) ++i;
    text += value[i];
  }
  return text;
}

}  // namespace

std::string distribution(const fs::path& root) {
  std::string text = os::read_text(root / "etc/os-release");
  if (text.empty()) text = os::read_text(root / "usr/lib/os-release");
  std::map<std::string, std::string> fields;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos)
      fields[line.substr(0, equals)] = unquoted(trim(std::string_view(line).substr(equals + 1)));
  }
  const std::string plain = fields["NAME"] + " " + fields["VERSION_ID"];
  return shortened(trim(fields["PRETTY_NAME"].empty() ? plain : fields["PRETTY_NAME"]));
}

std::map<std::string, std::string> opencl_environment() {
  std::map<std::string, std::string> found;
  for (const std::string& name : split(kShown, ' ')) {
    if (const auto value = os::find_variable(name)) found[name] = shortened(*value);
  }
  for (const std::string& name : split(kHidden, ' ')) {
    if (os::find_variable(name)) found[name] = "(not shown)";
  }
  return found;
}

}  // namespace clbench::host
