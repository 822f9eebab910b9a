filch_add_test(fork
    caller.c
    exposure.c
    misuse.c
    shared_tasks.c
    size.c
    typed_forms.c
    waiting.c)

# Compiling rejected.c with this macro defined fails with this message.
function(add_rejection_test macro message)
    string(TOLOWER ${macro} name)
    add_test(NAME fork-rejects-${name}
        COMMAND ${CMAKE_C_COMPILER} -std=c11 -fsyntax-only -D${macro}
                -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/rejected.c)
    set_tests_properties(fork-rejects-${name} PROPERTIES
        PASS_REGULAR_EXPRESSION "${message}" ENVIRONMENT LC_ALL=C)
endfunction()

set(too_big "error: [^\n]*task culprit exceed FILCH_TASK_MAX_SIZE")
add_rejection_test(LARGE_ARGUMENTS "${too_big}")
add_rejection_test(LARGE_RESULT "${too_big}")
add_rejection_test(OVERALIGNED_ARGUMENT "${too_big}")
add_rejection_test(NINE_PARAMETERS "error: .*at_most_eight_parameters")
add_rejection_test(MISSING_ARGUMENT "error: too few arguments")
add_rejection_test(DEFINITION_THAT_DIFFERS "error: conflicting types")
