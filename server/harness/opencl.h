// The OpenCL C++ bindings, with every call that they make for us passing through the CallLog.
// Include this, never <CL/opencl.hpp>.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_TARGET_OPENCL_VERSION 200
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/opencl.h>

#include <algorithm>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "server/harness/call_log.h"
#include "server/harness/stopwatch.h"

namespace clbench {

template <std::size_t Length>
struct FunctionName {
  constexpr FunctionName(const char (&name)[Length]) { std::copy_n(name, Length, text); }
  char text[Length]{};
};

template <typename Value>
std::uint64_t as_integer(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return value;
  }
}

// `call` has the signature of `Function`, and stands in for it.
template <FunctionName Name, auto Function>
struct Observed;

template <FunctionName Name, typename Result, typename... Arguments,
          Result (*Function)(Arguments...)>
struct Observed<Name, Function> {
  static Result call(Arguments... arguments) { return call_at(Function, arguments...); }

  // For an extension's function, whose address is known only at run time.
  static Result call_at(Result (*function)(Arguments...), Arguments... arguments) {
    CallLog& log = CallLog::instance();
    CallRecord record;
    if (log.tracing()) record.start_ns = monotonic_ns();
    log.enter(Name.text);
    const Result result = function(arguments...);
    log.leave();
    if (log.tracing()) trace(record, result, arguments...);
    return result;
  }

  static void trace(CallRecord& record, Result result, Arguments... arguments) {
    record.end_ns = monotonic_ns();
    record.name = Name.text;
    record.arguments = {as_integer(arguments)...};
    record.argument_count = sizeof...(arguments);
    const std::tuple all(arguments...);
    const auto last = std::get<sizeof...(arguments) - 1>(all);
    if constexpr (std::is_same_v<Result, cl_int>) {
      record.return_code = result;
    } else if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
      record.return_code = last != nullptr ? *last : 0;
    }
    if constexpr (std::string_view(Name.text) == "clGetEventProfilingInfo") {
      if (result == CL_SUCCESS) record.device_ns = *static_cast<cl_ulong*>(std::get<3>(all));
    }
    CallLog::instance().record(record);
  }
};

}  // namespace clbench

// The bindings write `::clFinish`, so the replacement has no leading colons of its own.
#define CLBENCH_OBSERVED(function) clbench::Observed<#function, function>::call
#define clBuildProgram CLBENCH_OBSERVED(clBuildProgram)
#define clCreateBuffer CLBENCH_OBSERVED(clCreateBuffer)
#define clCreateCommandQueue CLBENCH_OBSERVED(clCreateCommandQueue)
#define clCreateCommandQueueWithProperties CLBENCH_OBSERVED(clCreateCommandQueueWithProperties)
#define clCreateContext CLBENCH_OBSERVED(clCreateContext)
#define clCreateImage CLBENCH_OBSERVED(clCreateImage)
#define clCreateImage2D CLBENCH_OBSERVED(clCreateImage2D)
#define clCreateKernel CLBENCH_OBSERVED(clCreateKernel)
#define clCreateProgramWithBinary CLBENCH_OBSERVED(clCreateProgramWithBinary)
#define clCreateProgramWithSource CLBENCH_OBSERVED(clCreateProgramWithSource)
#define clEnqueueCopyBuffer CLBENCH_OBSERVED(clEnqueueCopyBuffer)
#define clEnqueueFillBuffer CLBENCH_OBSERVED(clEnqueueFillBuffer)
#define clEnqueueMapBuffer CLBENCH_OBSERVED(clEnqueueMapBuffer)
#define clEnqueueMigrateMemObjects CLBENCH_OBSERVED(clEnqueueMigrateMemObjects)
#define clEnqueueNDRangeKernel CLBENCH_OBSERVED(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer CLBENCH_OBSERVED(clEnqueueReadBuffer)
#define clEnqueueReadImage CLBENCH_OBSERVED(clEnqueueReadImage)
#define clEnqueueSVMMemcpy CLBENCH_OBSERVED(clEnqueueSVMMemcpy)
#define clEnqueueUnmapMemObject CLBENCH_OBSERVED(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer CLBENCH_OBSERVED(clEnqueueWriteBuffer)
#define clEnqueueWriteImage CLBENCH_OBSERVED(clEnqueueWriteImage)
#define clFinish CLBENCH_OBSERVED(clFinish)
#define clFlush CLBENCH_OBSERVED(clFlush)
#define clGetDeviceIDs CLBENCH_OBSERVED(clGetDeviceIDs)
#define clGetDeviceInfo CLBENCH_OBSERVED(clGetDeviceInfo)
#define clGetEventInfo CLBENCH_OBSERVED(clGetEventInfo)
#define clGetEventProfilingInfo CLBENCH_OBSERVED(clGetEventProfilingInfo)
#define clGetKernelWorkGroupInfo CLBENCH_OBSERVED(clGetKernelWorkGroupInfo)
#define clGetPlatformIDs CLBENCH_OBSERVED(clGetPlatformIDs)
#define clGetPlatformInfo CLBENCH_OBSERVED(clGetPlatformInfo)
#define clGetProgramBuildInfo CLBENCH_OBSERVED(clGetProgramBuildInfo)
#define clGetProgramInfo CLBENCH_OBSERVED(clGetProgramInfo)
#define clGetSupportedImageFormats CLBENCH_OBSERVED(clGetSupportedImageFormats)
#define clReleaseCommandQueue CLBENCH_OBSERVED(clReleaseCommandQueue)
#define clReleaseContext CLBENCH_OBSERVED(clReleaseContext)
#define clReleaseEvent CLBENCH_OBSERVED(clReleaseEvent)
#define clReleaseKernel CLBENCH_OBSERVED(clReleaseKernel)
#define clReleaseMemObject CLBENCH_OBSERVED(clReleaseMemObject)
#define clReleaseProgram CLBENCH_OBSERVED(clReleaseProgram)
#define clSVMAlloc CLBENCH_OBSERVED(clSVMAlloc)
#define clSetKernelArg CLBENCH_OBSERVED(clSetKernelArg)
#define clWaitForEvents CLBENCH_OBSERVED(clWaitForEvents)

#include <CL/opencl.hpp>
