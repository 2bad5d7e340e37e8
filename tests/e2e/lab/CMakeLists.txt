clbench_test(lab_tests clbench_simulated)
add_dependencies(lab_tests clbench-simulated-lab)
