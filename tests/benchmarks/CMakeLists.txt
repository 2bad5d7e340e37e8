clbench_test(benchmark_tests clbench_test_rig SERIAL)
add_dependencies(benchmark_tests clbench-client clbench-agent clbench-worker)
