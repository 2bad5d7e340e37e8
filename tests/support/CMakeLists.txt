clbench_library(clbench_test_support clbench_support GTest::gmock)
