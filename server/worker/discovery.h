#pragma once

#include <string>
#include <vector>

#include "clbench/v1/result.pb.h"
#include "server/harness/opencl.h"

namespace clbench {

// Makes `library` the only driver that the ICD loader will see, and lists its devices, of which
// there may be none. Must come before any other OpenCL call. Throws if the library does not load.
std::vector<cl::Device> load_driver(const std::string& library);

v1::Device describe_device(const cl::Device& device);

}  // namespace clbench
