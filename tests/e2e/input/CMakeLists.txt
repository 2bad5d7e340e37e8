foreach(module damage full_disk host_lists local_runs reports)
  add_test(NAME Input.${module} COMMAND /usr/bin/python3 -B -m unittest test_${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Input.${module} PROPERTIES TIMEOUT 300 LABELS input_tests SKIP_RETURN_CODE 77
                       ENVIRONMENT CLBENCH_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
