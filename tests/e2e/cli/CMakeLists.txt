clbench_test(e2e_cli_tests clbench_test_rig)
add_dependencies(e2e_cli_tests clbench-client clbench-agent clbench-worker)
