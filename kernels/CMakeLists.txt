file(GLOB kernels CONFIGURE_DEPENDS *.cl)
add_library(clbench_kernels INTERFACE)
clbench_embed(clbench_kernels kernels ${kernels})
