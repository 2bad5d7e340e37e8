clbench_subdirectories()
clbench_test(agent_tests clbench_agent clbench_test_caller clbench_test_rig)
add_dependencies(agent_tests clbench-agent clbench-worker clbench_fake_nvml)
target_compile_definitions(agent_tests PRIVATE FAKE_NVML="$<TARGET_FILE:clbench_fake_nvml>")
