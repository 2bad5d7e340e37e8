# The quick checks. run.sh holds those that need root and test hosts.
clbench_test(deploy_test clbench_test_rig)
add_dependencies(deploy_test clbench-agent clbench-client clbench-worker)
target_compile_definitions(deploy_test PRIVATE
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  SANITIZED=$<BOOL:${CLBENCH_SANITIZE}>)
