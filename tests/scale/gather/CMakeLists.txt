clbench_program(clbench-scale-gather main.cpp clbench_certs clbench_history clbench_test_rig
                clbench_test_scripted fmt::fmt)
add_dependencies(clbench-scale-gather clbench-client)
