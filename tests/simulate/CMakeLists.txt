# clang's instrumentation differs, and the figures are those of gcc's.
if(NOT TARGET simulate-virtual OR NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
    return()
endif()

# The simulator, with a library that goes wrong.
add_executable(simulate-faulty faults.c)
target_link_libraries(simulate-faulty PRIVATE
    simulate-options simulate-engine simulate-program simulate-platform simulate-complain)
target_link_options(simulate-faulty PRIVATE
    LINKER:--wrap=filch_submit,--wrap=filch_sort,--wrap=filch_graph_run)
set_target_properties(simulate-faulty PROPERTIES
    OUTPUT_NAME simulate-virtual RUNTIME_OUTPUT_DIRECTORY faulty)
filch_warnings(simulate-faulty)
add_dependencies(simulate-faulty simulate-virtual simulate-native simulate-measure)

add_test(NAME simulate-tool COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py)
set_tests_properties(simulate-tool PROPERTIES LABELS once PROCESSORS 2 ENVIRONMENT
    "PROGRAMS=$<TARGET_FILE_DIR:simulate-virtual>;FAULTY=$<TARGET_FILE_DIR:simulate-faulty>")

# The targets of two workloads: one contends for a lane, and one wakes the whole pool.
add_test(NAME simulate-targets COMMAND Python3::Interpreter -B
    ${PROJECT_SOURCE_DIR}/tools/filch-simulate --programs $<TARGET_FILE_DIR:simulate-virtual>
    --check tasks-10us loop-parked)
set_tests_properties(simulate-targets PROPERTIES LABELS once PROCESSORS 2)
