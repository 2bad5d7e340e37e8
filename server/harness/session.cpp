#include "server/harness/session.h"

#include <bit>
#include <cctype>

#include "common/os/memory.h"
#include "embedded/pattern.cl.h"
#include "server/harness/faults.h"

namespace clbench {
namespace {

// A driver may refuse the query itself.
bool flag(const cl::Device& device, cl_device_info name, bool otherwise) {
  cl_bool answer = CL_FALSE;
  const cl_int code = clGetDeviceInfo(device(), name, sizeof answer, &answer, nullptr);
  return code == CL_SUCCESS ? answer != CL_FALSE : otherwise;
}

}  // namespace

int opencl_version(const cl::Device& device) {
  const std::string text = device.getInfo<CL_DEVICE_VERSION>();
  const std::size_t dot = text.find('.');
  const auto digit = [&](std::size_t at) {
    return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  if (dot == std::string::npos || !digit(dot - 1) || !digit(dot + 1)) return 10;
  return 10 * (text[dot - 1] - '0') + (text[dot + 1] - '0');
}

bool has_extension(const cl::Device& device, const std::string& name) {
  const std::string all = " " + device.getInfo<CL_DEVICE_EXTENSIONS>() + " ";
  return all.find(" " + name + " ") != std::string::npos;
}

cl_platform_id platform_of(const cl::Device& device) {
  cl_platform_id platform = nullptr;
  device.getInfo(CL_DEVICE_PLATFORM, &platform);
  return platform;
}

bool has_unified_memory(const cl::Device& device) {
  return flag(device, CL_DEVICE_HOST_UNIFIED_MEMORY, false) ||
         (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

MemoryLimits memory_limits(const cl::Device& device) {
  return {device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(), os::free_memory(),
          has_unified_memory(device)};
}

std::string unavailability(const cl::Device& device) {
  return flag(device, CL_DEVICE_AVAILABLE, true) ? "" : "the driver says that it is not available";
}

cl::Context open_context(const std::vector<cl::Device>& devices) {
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(devices.front())),
      0};
  return {devices, properties.data()};
}

Session::Session(const cl::Device& device, cl::Context context)
    : device_(device),
      context_(std::move(context)),
      version_(opencl_version(device)),
      limits_(memory_limits(device)) {}

void Session::limit_buffers(std::optional<Bytes> largest) {
  limits_.max_allocation = largest ? *largest : device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  limits_.stepped_down = largest.has_value();
}

bool Session::is_cpu() const {
  return (device_.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

cl::CommandQueue& Session::queue(int number) { return queue_with(number, 0); }

cl::CommandQueue& Session::profiling_queue() { return queue_with(0, CL_QUEUE_PROFILING_ENABLE); }

cl::CommandQueue& Session::out_of_order_queue() {
  if ((device_.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ==
      0) {
    throw unsupported("the device has no out-of-order queues");
  }
  return queue_with(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

cl::CommandQueue& Session::queue_with(int number, cl_command_queue_properties properties) {
  try {
    return queues_.try_emplace({number, properties}, context_, device_, properties).first->second;
  } catch (const cl::Error&) {
    if (number == 0 && properties == 0) throw;
    const std::string reason = current_fault().what();
    queue();  // A driver that grants no queue at all has failed.
    const char* const kind = properties == 0                           ? "further"
                             : properties == CL_QUEUE_PROFILING_ENABLE ? "profiling"
                                                                       : "out-of-order";
    throw refused(std::string("the driver grants no ") + kind + " queue: " + reason);
  }
}

void Session::drain() noexcept {
  for (const auto& [key, queue] : queues_) clFinish(queue());
}

cl::Kernel Session::kernel(std::string_view source, const char* name, const std::string& options) {
  constexpr bool kHostIsLittle = std::endian::native == std::endian::little;
  if (flag(device_, CL_DEVICE_ENDIAN_LITTLE, kHostIsLittle) != kHostIsLittle) {
    throw refused(
        "the device's byte order is not the host's, so a kernel's data cannot be checked");
  }
  return kernel_without_data(source, name, options);
}

cl::Kernel Session::kernel_without_data(std::string_view source, const char* name,
                                        const std::string& options) {
  return {program(source, options), name};
}

const cl::Program& Session::program(std::string_view source, const std::string& options) {
  auto found = programs_.find({source, options});
  if (found == programs_.end()) {
    if (!flag(device_, CL_DEVICE_COMPILER_AVAILABLE, true))
      throw refused("the device has no compiler");
    const cl::Program built(context_, std::string(kernels::pattern_cl).append(source));
    built.build(std::vector{device_}, options.c_str());
    found = programs_.emplace(std::pair(source, options), built).first;
  }
  return found->second;
}

std::size_t Session::largest_group(const cl::Kernel& kernel) const {
  return std::min(device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0),
                  kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_));
}

std::size_t Session::group_size(const cl::Kernel& kernel, std::size_t wanted) const {
  return std::bit_floor(std::clamp<std::size_t>(largest_group(kernel), 1, wanted));
}

std::size_t Session::compute_units() const {
  // A first launch of this many groups is short on any device, and tuning takes it from there.
  constexpr cl_uint kMostBelieved = 1024;
  return std::clamp(device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), 1U, kMostBelieved);
}

Bytes Session::local_memory() const {
  if (device_.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>() == CL_NONE) return 0;
  return device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
}

bool Session::emulates_local_memory() const {
  return device_.getInfo<CL_DEVICE_LOCAL_MEM_TYPE>() == CL_GLOBAL;
}

bool has_ended(const cl::Event& event) {
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (status < 0) throw cl::Error(status, "a command");
  return status == CL_COMPLETE;
}

cl::Event launch(const cl::CommandQueue& queue, const cl::Kernel& kernel, const cl::NDRange& items,
                 const cl::NDRange& group, std::uint64_t count) {
  cl::Event last;
  for (std::uint64_t left = count; left > 0; --left) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group, nullptr,
                               left == 1 ? &last : nullptr);
  }
  return last;
}

}  // namespace clbench
