clbench_program(clbench-scale-agent main.cpp clbench_host clbench_test_caller clbench_test_rig)
add_dependencies(clbench-scale-agent clbench-agent)
