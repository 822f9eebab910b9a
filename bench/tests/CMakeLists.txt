add_test(NAME bench-smoke COMMAND filch-bench --smoke --quiet)

# The same harness, with contestants that misbehave on purpose and the manual's example.
bench_objects(bench-fixtures fixtures.c example.c)
add_executable(filch-bench-fixture)
target_link_libraries(filch-bench-fixture PRIVATE bench-harness bench-fixtures filch::filch)
# Drops the rayon jobs, which call into workloads that this program lacks.
target_link_options(filch-bench-fixture PRIVATE LINKER:--gc-sections)

add_library(bench-other-build MODULE other_build.c)
target_include_directories(bench-other-build PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(filch-bench-fixture bench-other-build)

add_test(NAME bench-tool COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py)
set_property(TEST bench-tool PROPERTY ENVIRONMENT
    BENCH=$<TARGET_FILE:filch-bench>
    FIXTURE=$<TARGET_FILE:filch-bench-fixture>
    OTHER_BUILD=$<TARGET_FILE:bench-other-build>
    PLOT=${PROJECT_SOURCE_DIR}/tools/filch-plot)
