// The obvious OpenCL loops, sharing no code with clbench, as a check on its figures.
// Takes part of a device's name, and prints one "name median" line for each figure.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cstring>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

constexpr const char* kSource = R"(
__kernel void empty(void) {}
__kernel void touch(__global uint* data) { data[get_global_id(0)] += 1; }
__kernel void compare(__global const uint* a, __global const uint* b, __global uint* out, uint each,
                      uint passes) {
  const uint items = get_global_size(0) * get_global_size(1);
  const uint item = get_global_id(1) * get_global_size(0) + get_global_id(0);
  uint same = 0;
  for (uint pass = 0; pass < passes; ++pass) {
    const uint from = (item + pass) % items * each;
    for (uint i = from; i < from + each; ++i) same += a[i] == b[i];
  }
  out[item] = same;
})";

double seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void print_median(const char* name, int count, const std::function<double()>& sample) {
  sample();
  std::vector<double> samples(count);
  std::ranges::generate(samples, sample);
  std::ranges::sort(samples);
  std::cout << name << ' ' << samples[samples.size() / 2] << '\n';
}

cl::Device find_device(const std::string& part_of_name) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_NAME>().find(part_of_name) != std::string::npos) return device;
    }
  }
  throw std::runtime_error("no device's name contains '" + part_of_name + "'");
}

void transfers(const cl::Context& context, const cl::CommandQueue& queue) {
  constexpr std::size_t kSize = 128 * kMiB;
  const cl::Buffer device(context, CL_MEM_READ_WRITE, kSize);
  const cl::Buffer staging(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, kSize);
  void* pinned = queue.enqueueMapBuffer(staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, kSize);
  std::vector<std::uint64_t> pageable(kSize / sizeof(std::uint64_t));
  std::ranges::generate(pageable, std::mt19937_64(1));
  std::ranges::copy(pageable, static_cast<std::uint64_t*>(pinned));

  const auto bandwidth = [&](bool to_device, void* host) {
    return kSize / seconds([&] {
             to_device ? queue.enqueueWriteBuffer(device, CL_FALSE, 0, kSize, host)
                       : queue.enqueueReadBuffer(device, CL_FALSE, 0, kSize, host);
             queue.finish();
           });
  };
  print_median("pinned_h2d", 15, [&] { return bandwidth(true, pinned); });
  print_median("pinned_d2h", 15, [&] { return bandwidth(false, pinned); });
  print_median("pageable_h2d", 7, [&] { return bandwidth(true, pageable.data()); });
  print_median("enqueue_share", 7, [&] {
    const double in_call = seconds([&] {
      queue.enqueueWriteBuffer(device, CL_FALSE, 0, kSize, pageable.data());
      queue.flush();
    });
    return in_call / (in_call + seconds([&] { queue.finish(); }));
  });
  queue.enqueueUnmapMemObject(staging, pinned);
  queue.finish();
}

void map_after_kernel(const cl::Context& context, const cl::CommandQueue& queue,
                      const cl::Program& program) {
  constexpr std::size_t kSize = 16 * kMiB;
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, kSize);
  cl::Kernel touch(program, "touch");
  touch.setArg(0, buffer);
  std::vector<char> copy(kSize);
  print_median("map_read", 21, [&] {
    queue.enqueueNDRangeKernel(touch, cl::NullRange, kSize / sizeof(cl_uint));
    queue.finish();
    void* mapping = nullptr;
    const double time =
        seconds([&] { mapping = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, kSize); });
    // A mapping that gets read stays in the host's caches, which slows the next map by a tenth.
    std::memcpy(copy.data(), mapping, kSize);
    queue.enqueueUnmapMemObject(buffer, mapping);
    return time;
  });
}

void launches(const cl::Context& context, const cl::CommandQueue& queue, const cl::Program& program,
              bool on_cpu) {
  const auto time = [&](const cl::Kernel& kernel, const cl::NDRange& all,
                        const cl::NDRange& group) {
    return seconds([&] {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, all, group);
      queue.finish();
    });
  };
  const cl::Kernel empty(program, "empty");
  print_median("round_trip", 2001, [&] { return time(empty, 1, 1); });
  constexpr std::size_t kItems = 128 * kMiB;
  print_median("items_in_32s", 11, [&] { return kItems / time(empty, kItems, 32); });

  constexpr std::size_t kSize = 12 * kMiB;
  constexpr std::size_t kSide = 159;
  cl::Kernel compare(program, "compare");
  std::vector<cl::Buffer> buffers;
  std::vector<std::uint64_t> data(kSize / sizeof(std::uint64_t));
  std::ranges::generate(data, std::mt19937_64(1));
  for (cl_uint i = 0; i < 3; ++i) {
    buffers.emplace_back(context, CL_MEM_READ_WRITE, kSize);
    queue.enqueueWriteBuffer(buffers.back(), CL_TRUE, 0, kSize, data.data());
    compare.setArg(i, buffers.back());
  }
  compare.setArg(3, static_cast<cl_uint>(kSize / sizeof(cl_uint) / (kSide * kSide)));
  compare.setArg(4, on_cpu ? 1U : 16U);
  print_median("blocking_launch", 21, [&] {
    cl::Event done;
    return seconds([&] {
      queue.enqueueNDRangeKernel(compare, cl::NullRange, {kSide, kSide}, cl::NullRange, nullptr,
                                 &done);
      done.wait();
    });
  });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const cl::Device device = find_device(argc > 1 ? argv[1] : "");
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device);
    const cl::Program program(context, kSource, true);
    transfers(context, queue);
    map_after_kernel(context, queue, program);
    launches(context, queue, program, (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0);
  } catch (const std::exception& error) {
    std::cerr << "clbench-plain-loop: " << error.what() << '\n';
    return 1;
  }
}
