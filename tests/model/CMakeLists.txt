# The library's own sources, built against the model checker: see docs/model-checks.md.
find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
if(NOT RELACY_INCLUDE_DIR OR NOT CMAKE_CXX_COMPILER OR CMAKE_CROSSCOMPILING
   OR FILCH_SANITIZE OR CMAKE_C_FLAGS MATCHES "-fsanitize|coverage")
    message(STATUS "No model checks: they need Relacy, C++ and a native, uninstrumented build")
    return()
endif()

enable_language(CXX)

add_library(model-seam INTERFACE)
target_include_directories(model-seam INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(model-seam INTERFACE _GNU_SOURCE)
target_compile_options(model-seam INTERFACE
    -O1 -g1 -fsanitize=thread -include ${CMAKE_CURRENT_SOURCE_DIR}/engine/seam.h
    $<$<C_COMPILER_ID:GNU>:--param=tsan-instrument-func-entry-exit=0>)

get_target_property(library_sources filch-objects SOURCES)
list(FILTER library_sources EXCLUDE REGEX "(^|/)(platform/(posix|linux|portable)/.*|memory/.*urcu.c)$")
list(TRANSFORM library_sources PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[^/]")
add_library(model-library STATIC EXCLUDE_FROM_ALL ${library_sources})
target_link_libraries(model-library PRIVATE model-seam)
set_target_properties(model-library PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(model-engine OBJECT EXCLUDE_FROM_ALL
    engine/atomics.c
    engine/hooks.c
    engine/main.c
    engine/memory.c
    engine/relacy.cpp
    engine/search.c
    engine/system.c
    engine/threads.c
    engine/trace.c)
target_include_directories(model-engine PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(model-engine SYSTEM PRIVATE ${RELACY_INCLUDE_DIR})
target_compile_definitions(model-engine PRIVATE _GNU_SOURCE SOURCE_ROOT="${PROJECT_SOURCE_DIR}/")
# A fortified longjmp refuses to change stacks.
target_compile_options(model-engine PRIVATE -O2 -U_FORTIFY_SOURCE)
filch_warnings(model-engine)

file(GLOB check_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
add_executable(test-model ${check_sources})
target_link_libraries(test-model PRIVATE model-seam model-engine model-library)
# Fixed addresses make every run alike, and let addr2line read a report.
target_link_options(test-model PRIVATE -no-pie)
filch_warnings(test-model)

# clang leaves copies of structs to the sanitizer's memcpy, so there the target is only linted.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set_target_properties(test-model PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
endif()
foreach(source IN LISTS check_sources)
    get_filename_component(topic ${source} NAME_WE)
    add_test(NAME model-${topic} COMMAND test-model ${source})
    set_tests_properties(model-${topic} PROPERTIES LABELS once)
endforeach()
