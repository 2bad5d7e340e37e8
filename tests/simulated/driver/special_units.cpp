// The model "special-units" says that it has compute capability 9.0, so that it is given the PTX of
// kernels/dot.cl and kernels/matrix.cl.
#include "tests/simulated/driver/kernels.h"

namespace clbench::simulated {
namespace {

cl_api_clGetDeviceInfo next_device_info = nullptr;

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                   std::size_t* size) {
  const Answer answer{room, value, size};
  if (model().key == "special-units") {
    if (name == CL_DEVICE_EXTENSIONS)
      return answer.text("cl_khr_fp64 cl_nv_device_attribute_query");
    if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) return answer.as<cl_uint>(9);
    if (name == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) return answer.as<cl_uint>(0);
  }
  return next_device_info(device, name, room, value, size);
}

// Both kernels have the arguments and the results of multiply_add, by default with four lanes.
template <int SpeedUp>
Work products(const Launch& launch) {
  Launch plain = launch;
  plain.options += " -DLANES=4";
  Work work = kernel_named("multiply_add")(plain);
  work.operations /= SpeedUp;
  return work;
}

}  // namespace

Kernel special_kernel_named(std::string_view name) {
  if (name == "dot_products") return products<2>;
  return name == "matrix_products" ? products<8> : nullptr;
}

void add_special_units(cl_icd_dispatch& table) {
  next_device_info = std::exchange(table.clGetDeviceInfo, device_info);
}

}  // namespace clbench::simulated
