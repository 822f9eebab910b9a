find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME bench-smoke COMMAND filch-bench --smoke --quiet)

set(manual ${PROJECT_SOURCE_DIR}/docs/benchmark.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} manual_text)
string(REGEX MATCH "```c\n([^`]*)```" example "${manual_text}")
file(CONFIGURE OUTPUT example.c CONTENT "@CMAKE_MATCH_1@" @ONLY)

# The same harness, with contestants that misbehave on purpose and the manual's example.
bench_objects(bench-fixtures fixtures.c ${CMAKE_CURRENT_BINARY_DIR}/example.c)
add_executable(filch-bench-fixture)
target_link_libraries(filch-bench-fixture PRIVATE bench-harness bench-fixtures filch::filch)

add_test(NAME bench-tool COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py)
set_property(TEST bench-tool PROPERTY ENVIRONMENT
    BENCH=$<TARGET_FILE:filch-bench>
    FIXTURE=$<TARGET_FILE:filch-bench-fixture>
    PLOT=${PROJECT_SOURCE_DIR}/tools/filch-plot)
