filch_add_test(parallel
    folds.c graphs.c helpers.c indexed.c loops.c pipelines.c scratch.c sorts.c stopping.c tiles.c)

add_test(NAME parallel-examples
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py
        $<TARGET_FILE:parallel_gzip> $<TARGET_FILE:checksum> $<TARGET_FILE:conjugate_gradient>
        ${CMAKE_CROSSCOMPILING_EMULATOR})
# ThreadSanitizer would otherwise sleep for a second at each exit, as the default pool is still there.
set_tests_properties(parallel-examples PROPERTIES ENVIRONMENT TSAN_OPTIONS=atexit_sleep_ms=0)

add_library(test-every-algorithm OBJECT every_algorithm.c)
target_link_libraries(test-every-algorithm PUBLIC test-support)
filch_warnings(test-every-algorithm)
