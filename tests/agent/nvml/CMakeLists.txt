add_library(clbench_fake_nvml MODULE fake_nvml.cpp)
clbench_defaults(clbench_fake_nvml)
