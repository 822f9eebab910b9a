filch_add_test(thpool jobs.c lifecycle.c LIBRARIES filch::thpool filch::filch)

if(NOT FILCH_SANITIZE)
    add_executable(thpool-classic classic.c)
    target_link_libraries(thpool-classic PRIVATE filch::thpool)
    filch_warnings(thpool-classic)
endif()
