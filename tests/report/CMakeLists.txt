filch_add_test(report dump.c dump_races.c trace_calls.c worker_stats.c)

# The scenes fork, raise signals and are read by Unix tools.
if(WIN32)
    return()
endif()

# A program of its own, so it has the support library's helpers without its main.
add_executable(report-scenes scenes.c ../support/pools.c ../support/records.c ../support/waiting.c)
target_include_directories(report-scenes PRIVATE ..)
target_compile_definitions(report-scenes PRIVATE _GNU_SOURCE)
target_link_libraries(report-scenes PRIVATE filch::filch PkgConfig::CHECK)
filch_warnings(report-scenes)

foreach(script traces tool debugger)
    add_test(NAME report-${script}
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.py)
    # ThreadSanitizer would otherwise sleep for a second at each exit that leaves a pool.
    set_tests_properties(report-${script} PROPERTIES ENVIRONMENT
        "SCENES=$<TARGET_FILE:report-scenes>;IMBALANCE=$<TARGET_FILE:imbalance>;TSAN_OPTIONS=atexit_sleep_ms=0")
endforeach()
set_tests_properties(report-tool report-debugger PROPERTIES LABELS once)
