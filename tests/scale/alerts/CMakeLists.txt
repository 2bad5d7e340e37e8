clbench_library(clbench_test_simulation clbench_render clbench_test_support fmt::fmt)
set_source_files_properties(recording.cpp PROPERTIES
  COMPILE_DEFINITIONS CLBENCH_RECORDINGS="${PROJECT_SOURCE_DIR}/tests/recordings")
clbench_program(clbench-scale-alerts main.cpp clbench_test_simulation)
