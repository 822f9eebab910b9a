# Each example is a program that the tests run.
include(Languages.cmake)

pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
add_executable(example-event-loop event_loop.c)
target_link_libraries(example-event-loop PRIVATE filch::filch PkgConfig::LIBUV)
target_compile_definitions(example-event-loop PRIVATE _POSIX_C_SOURCE=200809L) # for uv.h
filch_warnings(example-event-loop)
add_test(NAME example-event-loop COMMAND example-event-loop)

find_package(ZLIB REQUIRED)
foreach(example checksum conjugate_gradient imbalance parallel_gzip)
    add_executable(${example} ${example}.c)
    target_compile_definitions(${example} PRIVATE _DEFAULT_SOURCE)
    target_link_libraries(${example} PRIVATE filch::filch ZLIB::ZLIB m)
    filch_warnings(${example})
endforeach()

add_subdirectory(libraries)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(server)
endif()
