clbench_library(clbench_render clbench_support fmt::fmt)
