clbench_test(dashboard_tests clbench_test_dashboard)
add_dependencies(dashboard_tests clbench-client clbench-agent clbench-worker)
target_compile_definitions(dashboard_tests PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}" CMAKE="${CMAKE_COMMAND}")
