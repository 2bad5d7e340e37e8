# The worker links this too, so it may need no shared C++ library.
clbench_library(clbench_support clbench_messages)
target_link_libraries(clbench_support PRIVATE fmt::fmt-header-only)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS CLBENCH_VERSION="${PROJECT_VERSION}")
