cmake_minimum_required(VERSION 3.25)
project(clbench VERSION 1.0.0 DESCRIPTION "Characterizes OpenCL devices" LANGUAGES CXX)

option(CLBENCH_TESTS "Build the tests and the simulated drivers" OFF)
option(CLBENCH_WERROR "Treat compiler warnings as errors" OFF)
option(CLBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(kernels)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(deploy)

if(CLBENCH_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_subdirectory(tests)
endif()
