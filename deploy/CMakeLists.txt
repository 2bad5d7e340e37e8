# Installation and packages.

foreach(program client agent worker)
  if(TARGET clbench-${program})
    install(TARGETS clbench-${program})
  endif()
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/proto/clbench/v1
        DESTINATION ${CMAKE_INSTALL_DATADIR}/clbench/proto/clbench)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME clbench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/packaging/generator.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
