filch_add_test(thpool jobs.c lifecycle.c LIBRARIES filch::thpool filch::filch)

if(NOT FILCH_SANITIZE)
    add_executable(thpool-classic classic.c)
    target_link_libraries(thpool-classic PRIVATE filch::thpool)
    filch_warnings(thpool-classic)
    add_test(NAME thpool-valgrind
        COMMAND valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full
            --show-leak-kinds=all --errors-for-leak-kinds=all $<TARGET_FILE:thpool-classic>)
    set_tests_properties(thpool-valgrind PROPERTIES LABELS once)
endif()
