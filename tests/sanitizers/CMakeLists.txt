# What users see: their program has a sanitizer, and filch is the ordinary shared library.
if(FILCH_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

get_target_property(torture_folder torture-rounds SOURCE_DIR)
get_target_property(torture_sources torture-rounds SOURCES)
get_target_property(wraps torture-rounds INTERFACE_LINK_OPTIONS)
list(APPEND torture_sources main.c)
list(TRANSFORM torture_sources PREPEND ${torture_folder}/)

function(add_sanitized_program name sanitizer)
    add_executable(${name} ${ARGN})
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    target_compile_options(${name} PRIVATE -fsanitize=${sanitizer} -O1 -g)
    target_link_options(${name} PRIVATE -fsanitize=${sanitizer})
    target_link_libraries(${name} PRIVATE filch::filch)
    filch_warnings(${name})
endfunction()

foreach(sanitizer thread address)
    add_sanitized_program(torture-${sanitizer} ${sanitizer} ${torture_sources})
    target_link_options(torture-${sanitizer} PRIVATE ${wraps})
    set_target_properties(torture-${sanitizer} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    add_test(NAME silent-under-${sanitizer}-sanitizer
        COMMAND torture-${sanitizer} --seed 2000000 --seconds 3 --flood 12)
endforeach()

add_sanitized_program(live-pool address live_pool.c)
add_test(NAME live-pool-is-no-leak COMMAND live-pool)

add_sanitized_program(eager-waiter thread eager_waiter.c)
add_test(NAME eager-waiter-is-no-race COMMAND eager-waiter)

add_sanitized_program(races thread races.c)
foreach(race tasks group futures fork loop submitter)
    add_test(NAME race-is-reported-${race} COMMAND races ${race})
    set_tests_properties(race-is-reported-${race} PROPERTIES
        PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race.*global 'contested'")
endforeach()

add_test(NAME silent-under-valgrind
    COMMAND valgrind --quiet --error-exitcode=1 --leak-check=full --fair-sched=yes
            $<TARGET_FILE:filch-torture-plain> --seed 3000000 --rounds 40 --flood 10 --workers 8)
set_tests_properties(silent-under-valgrind PROPERTIES LABELS once)
