clbench_library(clbench_notify clbench_render)
target_link_libraries(clbench_notify PRIVATE Boost::url CURL::libcurl clbench_transport fmt::fmt)
