# CPack runs this between installing into its staging folder and archiving that folder.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/bundle.sh ${CPACK_TEMPORARY_DIRECTORY}
                COMMAND_ERROR_IS_FATAL ANY)
