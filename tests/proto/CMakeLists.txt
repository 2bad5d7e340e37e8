clbench_test(proto_tests)
