clbench_test(nightly_e2e_tests clbench_history clbench_test_rig)
add_dependencies(nightly_e2e_tests clbench-agent clbench-client)

add_test(NAME Nightly.Notify COMMAND /usr/bin/python3 -B -m unittest test_notify
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Nightly.Notify PROPERTIES TIMEOUT 300 LABELS nightly_e2e_tests
                     ENVIRONMENT CLBENCH_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
