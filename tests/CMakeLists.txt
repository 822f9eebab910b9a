pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(test-support STATIC
    support/allocator.c
    support/main.c
    support/pools.c
    support/process.c
    support/records.c
    support/waiting.c
    support/${family}/isolation.c
    support/${family}/process.c)
target_include_directories(test-support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test-support PUBLIC _GNU_SOURCE)
target_link_libraries(test-support PUBLIC PkgConfig::CHECK Threads::Threads ${CMAKE_DL_LIBS}
    $<TARGET_NAME_IF_EXISTS:posix-on-windows>)
if(FILCH_PORTABLE)
    target_compile_definitions(test-support PUBLIC PLAIN_POSIX)
endif()
filch_warnings(test-support)

# The tests of the runtime itself, by which coverage is measured.
add_custom_target(runtime-tests)
function(filch_label_runtime_test test program)
    add_dependencies(runtime-tests ${program})
    set_property(TEST ${test} APPEND PROPERTY LABELS runtime)
endfunction()

# filch_add_test(name source... [LIBRARIES library...])
#
# Builds the program test-<name> from files of TEST()s, and runs it as the CTest test <name>.
# LIBRARIES replaces the default, filch::filch; filch-objects opens up the internals.
function(filch_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" LIBRARIES)
    if(NOT TEST_LIBRARIES)
        set(TEST_LIBRARIES filch::filch)
    endif()
    filch_drop_unfit(TEST_UNPARSED_ARGUMENTS)
    if(NOT TEST_UNPARSED_ARGUMENTS)
        return()
    endif()
    add_executable(test-${name} ${TEST_UNPARSED_ARGUMENTS})
    target_link_libraries(test-${name} PRIVATE test-support ${TEST_LIBRARIES})
    filch_warnings(test-${name})
    add_test(NAME ${name} COMMAND test-${name})
    # Races show only while a test's threads really run side by side.
    set_tests_properties(${name} PROPERTIES PROCESSORS 2)
    if(NOT TEST_UNPARSED_ARGUMENTS MATCHES "\\.cpp")
        filch_label_runtime_test(${name} test-${name})
    endif()
endfunction()

# Each folder lists its own tests.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
filch_drop_unfit(folders)
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()
