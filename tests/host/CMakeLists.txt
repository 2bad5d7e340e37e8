clbench_test(host_tests clbench_host)
