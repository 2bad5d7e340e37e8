# clbench_simulated_module(NAME FOLDER) builds a library that a worker loads as it would a vendor's:
# optimized and without sanitizers, whatever the preset.
function(clbench_simulated_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} MODULE ${sources})
  clbench_defaults(${name})
  target_compile_options(${name} PRIVATE -O3
                                         -fno-sanitize=all -fvisibility=hidden)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

clbench_simulated_module(clbench-simulated-clock clock)
clbench_simulated_module(clbench-simulated-driver driver)
target_compile_definitions(clbench-simulated-driver PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(clbench-simulated-driver PRIVATE ${CMAKE_DL_LIBS})

clbench_library(clbench_simulated clbench_test_rig)
add_dependencies(clbench_simulated clbench-simulated-clock clbench-simulated-driver clbench-agent
                 clbench-client clbench-worker)
clbench_program(clbench-simulated-lab lab_main.cpp clbench_simulated)
