clbench_test(cli_tests clbench_cli)
