// Programs, which are never compiled, and kernels.
#include <algorithm>
#include <numeric>

#include "tests/simulated/driver/kernels.h"

namespace clbench::simulated {
namespace {

cl_program create_program(cl_context /*context*/, cl_uint count, const char** strings,
                          const std::size_t* lengths, cl_int* error) {
  auto* program = new _cl_program;
  for (cl_uint i = 0; i < count; ++i) {
    const bool counted = lengths != nullptr && lengths[i] != 0;
    program->source.append(strings[i], counted ? lengths[i] : std::strlen(strings[i]));
  }
  report(error, CL_SUCCESS);
  return program;
}

// A simulated binary is a line of PTX, a line of options and the source.
constexpr std::string_view kOptionsLine = "\n.options ";

std::string binary_of(cl_program program) {
  return "\n.target sm_90" + std::string(kOptionsLine) + program->options + "\n" + program->source;
}

cl_program load_program(cl_context /*context*/, cl_uint /*count*/, const cl_device_id* /*devices*/,
                        const std::size_t* lengths, const unsigned char** binaries,
                        cl_int* /*statuses*/, cl_int* error) {
  const std::string binary(*binaries, *binaries + *lengths);
  const Call call("clCreateProgramWithBinary", binary);
  if (!report(error, call.error())) return nullptr;
  const std::size_t start = binary.find(kOptionsLine) + kOptionsLine.size();
  return new _cl_program{{}, binary, binary.substr(start, binary.find('\n', start) - start)};
}

cl_int build_program(cl_program program, cl_uint /*count*/, const cl_device_id* /*devices*/,
                     const char* options, void (* /*notify*/)(cl_program, void*),
                     void* /*user_data*/) {
  const Call call("clBuildProgram", program->source);
  if (has_fault("no-compiler")) die("a build on a device without a compiler");
  if (options != nullptr) program->options = options;
  const auto asks = [&](const char* text) {
    return program->options.find(text) != std::string::npos;
  };
  if (asks("-cl-std=CL1.2")) require_1_2("-cl-std=CL1.2");
  if (asks("-cl-std=CL2") || asks("-cl-std=CL3")) return CL_INVALID_BUILD_OPTIONS;
  if (asks("NEEDS_FP16") || (asks("NEEDS_FP64") && !model().has_fp64))
    return CL_BUILD_PROGRAM_FAILURE;
  const bool uses_local = program->source.find("__local") != std::string::npos && !asks("NO_LOCAL");
  if (uses_local && (has_fault("small-local") || has_fault("no-local")))
    return CL_BUILD_PROGRAM_FAILURE;
  return call.error();
}

cl_int program_info(cl_program program, cl_program_info name, std::size_t room, void* value,
                    std::size_t* size) {
  const Answer answer{room, value, size};
  if (name == CL_PROGRAM_BINARY_SIZES) return answer.as<std::size_t>(binary_of(program).size());
  if (name == CL_PROGRAM_BINARIES) {
    std::ranges::copy(binary_of(program), *static_cast<char**>(value));
    return CL_SUCCESS;
  }
  if (name == CL_PROGRAM_NUM_DEVICES) return answer.as<cl_uint>(1);
  return name == CL_PROGRAM_DEVICES ? answer.as<cl_device_id>(the_device()) : CL_INVALID_VALUE;
}

cl_int build_info(cl_program /*program*/, cl_device_id /*device*/, cl_program_build_info name,
                  std::size_t room, void* value, std::size_t* size) {
  if (name != CL_PROGRAM_BUILD_LOG) return CL_INVALID_VALUE;
  return Answer{room, value, size}.text("simulated build log");
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
  const Call call("clCreateKernel", name);
  if (program->source.find("void " + std::string(name) + "(") == std::string::npos) {
    report(error, CL_INVALID_KERNEL_NAME);
    return nullptr;
  }
  if (kernel_named(name) == nullptr) {
    die("the kernel " + std::string(name) + " is not in tests/simulated/driver/kernels.cpp");
  }
  return report(error, call.error()) ? new _cl_kernel{{}, name, program->options} : nullptr;
}

// Every number that these kernels take has 32 bits, so anything the size of a handle is a buffer.
cl_int set_argument(cl_kernel kernel, cl_uint position, std::size_t size, const void* value) {
  kernel->arguments.resize(std::max<std::size_t>(kernel->arguments.size(), position + 1));
  const auto* bytes = static_cast<const std::byte*>(value);
  kernel->arguments[position] = size == sizeof(cl_mem)
                                    ? Argument{(*static_cast<const cl_mem*>(value))->storage}
                                    : Argument{nullptr, {bytes, bytes + size}};
  return CL_SUCCESS;
}

cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, std::size_t room, void* value,
                   std::size_t* size) {
  if (name != CL_KERNEL_FUNCTION_NAME) return CL_INVALID_VALUE;
  return Answer{room, value, size}.text(kernel->name);
}

cl_int group_info(cl_kernel /*kernel*/, cl_device_id /*device*/, cl_kernel_work_group_info name,
                  std::size_t room, void* value, std::size_t* size) {
  if (name != CL_KERNEL_WORK_GROUP_SIZE) return CL_INVALID_VALUE;
  return Answer{room, value, size}.as<std::size_t>(model().max_group);
}

// A buffer that was asked to be in host memory is on the device too, unless a fault says otherwise.
double memory_rate_for(const Launch& launch) {
  const auto on_host = [](const Argument& argument) {
    return argument.buffer &&
           (argument.buffer->flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
  };
  const bool across_link =
      has_fault("host-buffers-stay") && std::ranges::any_of(launch.arguments, on_host);
  return across_link ? model().read.rate : model().memory_rate;
}

Time duration_of(const Launch& launch, const Work& work) {
  // Local memory reaches its rate only with this many work-groups.
  constexpr double kGroupsToFill = 64;
  const std::size_t groups = launch.items / launch.group;
  const double local_rate =
      model().local_memory_rate * std::min(1.0, static_cast<double>(groups) / kGroupsToFill);
  return seconds(
      std::max({static_cast<double>(launch.items) / model().work_item_rate,
                work.bytes / memory_rate_for(launch), work.operations / model().operation_rate,
                work.local_bytes / local_rate, work.dependent_loads * model().load_latency}));
}

std::size_t product(const std::size_t* sizes, cl_uint dimensions) {
  return std::reduce(sizes, sizes + dimensions, std::size_t{1}, std::multiplies());
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint count, const cl_event* wait_list,
                      cl_event* event) {
  Call call("clEnqueueNDRangeKernel", kernel->name);
  if (call.error() != CL_SUCCESS) return call.error();
  if (offset != nullptr) die("a global offset is not simulated");
  const Launch launch{kernel->arguments, product(global, dimensions),
                      local != nullptr ? product(local, dimensions) : 1, kernel->options};
  if (launch.group > model().max_group || launch.items % launch.group != 0) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  for (const Argument& argument : launch.arguments) {
    if (argument.buffer && has_fault("big-endian")) die("a kernel would read its words backwards");
    if (argument.buffer && exceeds("lazy-in-kernels", argument.buffer->bytes.size()))
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  Work work = kernel_named(kernel->name)(launch);
  Command command{Engine::kCompute, duration_of(launch, work)};
  const Fault& fault = driver().settings.fault;
  if (work.effect && (fault.kind != "drop" || fault.text != kernel->name)) {
    work.output->device_is_newer = true;
    command.effect = [effect = std::move(work.effect), kept = launch.arguments] { effect(); };
  }
  enqueue(call, queue, std::move(command), {count, wait_list, event});
  return CL_SUCCESS;
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = create_program;
  table.clCreateProgramWithBinary = load_program;
  table.clRetainProgram = retain;
  table.clReleaseProgram = release;
  table.clBuildProgram = build_program;
  table.clGetProgramInfo = program_info;
  table.clGetProgramBuildInfo = build_info;
  table.clCreateKernel = create_kernel;
  table.clRetainKernel = retain;
  table.clReleaseKernel = release;
  table.clSetKernelArg = set_argument;
  table.clGetKernelInfo = kernel_info;
  table.clGetKernelWorkGroupInfo = group_info;
  table.clEnqueueNDRangeKernel = enqueue_kernel;
}

}  // namespace clbench::simulated
