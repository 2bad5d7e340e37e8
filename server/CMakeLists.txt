clbench_subdirectories()
