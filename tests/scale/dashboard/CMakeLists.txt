clbench_program(clbench-scale-dashboard main.cpp clbench_test_dashboard fmt::fmt)
add_dependencies(clbench-scale-dashboard clbench-client)
target_compile_definitions(clbench-scale-dashboard PRIVATE FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
