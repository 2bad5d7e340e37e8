clbench_library(clbench_history clbench_model clbench_os)
target_link_libraries(clbench_history PRIVATE Boost::headers SQLite::SQLite3 ZLIB::ZLIB fmt::fmt)
