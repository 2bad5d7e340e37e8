// How a simulated device behaves. Times are in seconds and rates in bytes a second.
#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>

namespace clbench::simulated {

struct Direction {
  double rate = 6e9;
  // The share of a non-blocking transfer that passes before the call returns.
  double share_in_call = 0;
};

// When a map copies the buffer to the host.
enum class ReadBack { kIfDeviceIsNewer, kAlways, kNever };

struct Mapping {
  double map_rate = 6e9;
  double unmap_rate = 6e9;
  // Zero if the unmap after a read costs nothing.
  double read_unmap_rate = 0;
};

struct Model {
  std::string key;
  std::string name;
  cl_device_type type = CL_DEVICE_TYPE_GPU;
  bool is_1_2 = true;
  bool unified_memory = false;
  bool has_fp64 = true;
  // Far below the real cards', so that sizes clamp and a lab of six runs in seconds.
  cl_ulong memory = cl_ulong{512} << 20;
  cl_ulong max_allocation = cl_ulong{32} << 20;
  std::size_t max_group = 256;

  Direction write;
  Direction read;
  // Commands start only once their queue is flushed, or the host waits.
  bool needs_flush = false;
  // Commands start only once the host waits, flushed or not, and then one at a time.
  bool puts_off_work = false;

  // kNever also makes unmaps free.
  ReadBack read_back = ReadBack::kIfDeviceIsNewer;
  Mapping mapping;
  Mapping use_host_mapping;
  double first_unmap_factor = 1;
  bool map_events_are_zero = false;

  double call_time = 1e-6;
  // From a flush to the start of a command.
  double latency = 8e-6;
  double profiling_latency = 12e-6;
  double shortest_command = 2e-6;
  double work_item_rate = 2e10;
  double memory_rate = 20e9;
  double local_memory_rate = 100e9;
  double load_latency = 400e-9;
  double operation_rate = 100e9;
};

// Throws std::invalid_argument for an unknown key.
Model model_named(std::string_view key);

}  // namespace clbench::simulated
