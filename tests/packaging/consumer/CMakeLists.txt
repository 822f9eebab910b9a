# Someone else's project, which gets filch in the way that WAY names.
cmake_minimum_required(VERSION 4.4)
project(consumer C)

function(read_settings into)
    get_directory_property(options COMPILE_OPTIONS)
    get_directory_property(definitions COMPILE_DEFINITIONS)
    set(${into} "${CMAKE_BUILD_TYPE}|$CACHE{CMAKE_BUILD_TYPE}|${CMAKE_C_FLAGS}|$CACHE{CMAKE_C_FLAGS}|\
${CMAKE_C_STANDARD}|${CMAKE_UNITY_BUILD}|${BUILD_SHARED_LIBS}|${CMAKE_INSTALL_PREFIX}|${CPACK_PACKAGE_NAME}|\
${CMAKE_EXPORT_COMPILE_COMMANDS}|${CMAKE_CXX_COMPILER}|${options}|${definitions}" PARENT_SCOPE)
endfunction()

read_settings(before)
if(WAY STREQUAL installed)
    find_package(filch 0.2 REQUIRED)
elseif(WAY STREQUAL subdirectory)
    add_subdirectory(filch)
else()
    include(FetchContent)
    FetchContent_Declare(filch GIT_REPOSITORY ${FILCH_URL} GIT_TAG main)
    FetchContent_MakeAvailable(filch)
endif()
read_settings(after)
if(NOT before STREQUAL after)
    message(FATAL_ERROR "filch changed this project's settings from ${before} to ${after}")
endif()

add_executable(first first.c)
target_link_libraries(first PRIVATE filch::filch)
add_executable(first-static first.c)
target_link_libraries(first-static PRIVATE filch::filch-static)
add_executable(first-alone first.c)
target_link_libraries(first-alone PRIVATE filch::filch-static -static)
add_executable(classic classic.c)
target_link_libraries(classic PRIVATE filch::thpool)
add_executable(classic-static classic.c)
target_link_libraries(classic-static PRIVATE filch::thpool-static)

# What filch passes on to its users' compile lines.
file(GENERATE OUTPUT flags.txt CONTENT "$<TARGET_PROPERTY:first,COMPILE_OPTIONS>\
$<TARGET_PROPERTY:first,COMPILE_DEFINITIONS>$<TARGET_PROPERTY:first-static,COMPILE_OPTIONS>\
$<TARGET_PROPERTY:first-static,COMPILE_DEFINITIONS>")

if(WAY STREQUAL installed)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 17)
    add_executable(first-cpp first.cpp)
    target_link_libraries(first-cpp PRIVATE filch::filch)
endif()
enable_testing()
