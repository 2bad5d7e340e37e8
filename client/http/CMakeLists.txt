clbench_library(clbench_http clbench_html clbench_query clbench_transport)
target_link_libraries(clbench_http PRIVATE Boost::url fmt::fmt)
