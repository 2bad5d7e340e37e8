clbench_library(clbench_query clbench_render fmt::fmt)
