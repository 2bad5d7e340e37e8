#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/harness/crew.h"
#include "server/harness/opencl.h"
#include "server/harness/sizes.h"

namespace clbench {

// 11 for "OpenCL 1.1 ...", 30 for "OpenCL 3.0 ...".
int opencl_version(const cl::Device& device);
bool has_extension(const cl::Device& device, const std::string& name);
cl_platform_id platform_of(const cl::Device& device);
bool has_unified_memory(const cl::Device& device);
MemoryLimits memory_limits(const cl::Device& device);
// Why the device can take no commands now, in words. Empty if it can.
std::string unavailability(const cl::Device& device);

// The devices must be of one platform.
cl::Context open_context(const std::vector<cl::Device>& devices);

// One open device. Its benchmarks share the context, queues and programs.
class Session {
 public:
  explicit Session(const cl::Device& device) : Session(device, open_context({device})) {}
  // In a context that may have other devices too.
  Session(const cl::Device& device, cl::Context context);

  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  Crew& crew() { return crew_; }
  const MemoryLimits& limits() const { return limits_; }
  // Holds buffers to this size, or again to what the device claims.
  void limit_buffers(std::optional<Bytes> largest);
  bool at_least(int version) const { return version_ >= version; }
  bool is_cpu() const;

  // In-order queues without profiling. Queue 0 is the one to use unless work must run side by side.
  // All but that one throw a refusal if the driver does not grant them.
  cl::CommandQueue& queue(int number = 0);
  cl::CommandQueue& profiling_queue();
  cl::CommandQueue& out_of_order_queue();
  // Waits for whatever a failure left in flight.
  void drain() noexcept;

  // `source` is one of the embedded kernel files. It is built at most once with these options.
  // Throws a refusal if the device has no compiler, or orders a word's bytes unlike the host.
  cl::Kernel kernel(std::string_view source, const char* name, const std::string& options = "");
  // The same for a kernel that touches no buffer, and so works in any byte order.
  cl::Kernel kernel_without_data(std::string_view source, const char* name,
                                 const std::string& options = "");
  const cl::Program& program(std::string_view source, const std::string& options);
  std::size_t largest_group(const cl::Kernel& kernel) const;
  // The largest power of two, up to `wanted`, that the kernel can have as its work-group size.
  std::size_t group_size(const cl::Kernel& kernel, std::size_t wanted = 256) const;
  // A first guess at the device's width. Some drivers report 1 whatever they have, so no rate may
  // depend on it.
  std::size_t compute_units() const;
  // Zero if the device has none.
  Bytes local_memory() const;
  bool emulates_local_memory() const;

 private:
  cl::CommandQueue& queue_with(int number, cl_command_queue_properties properties);

  cl::Device device_;
  cl::Context context_;
  int version_;
  MemoryLimits limits_;
  Crew crew_;
  std::map<std::pair<int, cl_command_queue_properties>, cl::CommandQueue> queues_;
  std::map<std::pair<std::string_view, std::string>, cl::Program> programs_;
};

template <typename... Arguments>
void set_arguments(cl::Kernel& kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
}

// Does not wait.
bool has_ended(const cl::Event& event);

// Enqueues the kernel `count` times, and returns the last one's event. Does not flush.
cl::Event launch(const cl::CommandQueue& queue, const cl::Kernel& kernel, const cl::NDRange& items,
                 const cl::NDRange& group = cl::NullRange, std::uint64_t count = 1);

}  // namespace clbench
