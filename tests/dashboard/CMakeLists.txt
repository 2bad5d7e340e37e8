# What the tests and the benchmark of the dashboard share.
clbench_library(clbench_test_dashboard clbench_history clbench_test_rig clbench_transport)
target_link_libraries(clbench_test_dashboard PRIVATE fmt::fmt)
