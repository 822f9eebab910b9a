# The programs behind tools/filch-simulate: see docs/scaling.md.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR FILCH_PORTABLE
   OR CMAKE_CROSSCOMPILING OR FILCH_SANITIZE OR CMAKE_C_FLAGS MATCHES "-fsanitize|coverage")
    message(STATUS "No simulator: it needs a native, uninstrumented build for 64-bit Linux")
    return()
endif()

set(workloads
    workloads/flows.c workloads/forks.c workloads/loops.c workloads/sorts.c workloads/tasks.c
    workloads/trial.c workloads/yardsticks.c)

get_target_property(library_sources filch-objects SOURCES)
list(TRANSFORM library_sources PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[^/]")
set(platform_sources ${library_sources})
list(FILTER platform_sources INCLUDE REGEX "/src/platform/")
list(REMOVE_ITEM library_sources ${platform_sources})

# Whatever the build type, the same code is simulated, and gives the same figures.
add_library(simulate-options INTERFACE)
target_include_directories(simulate-options INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(simulate-options INTERFACE _GNU_SOURCE NDEBUG)
target_compile_options(simulate-options INTERFACE
    -O2 -g1 -fno-pie -fcf-protection=none -U_FORTIFY_SOURCE)

add_library(simulate-program OBJECT EXCLUDE_FROM_ALL ${library_sources} ${workloads})
target_link_libraries(simulate-program PRIVATE simulate-options)
target_compile_options(simulate-program PRIVATE
    -fsanitize=thread --param=tsan-instrument-func-entry-exit=0 -Wno-tsan
    -include ${CMAKE_CURRENT_SOURCE_DIR}/seam.h)

add_library(simulate-platform OBJECT EXCLUDE_FROM_ALL ${platform_sources})
target_link_libraries(simulate-platform PRIVATE simulate-options)
set_target_properties(simulate-program simulate-platform PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(simulate-complain OBJECT EXCLUDE_FROM_ALL complain.c)
filch_warnings(simulate-complain)

add_library(simulate-engine OBJECT EXCLUDE_FROM_ALL
    engine/caches.c engine/costs.c engine/hooks.c engine/kernel.c engine/ledger.c
    engine/libraries.c engine/machine.c engine/memory.c engine/threads.c)
target_link_libraries(simulate-engine PRIVATE simulate-options PUBLIC Threads::Threads)
target_link_options(simulate-engine INTERFACE -no-pie)
filch_warnings(simulate-engine)

add_executable(simulate-virtual EXCLUDE_FROM_ALL)
add_executable(simulate-native EXCLUDE_FROM_ALL native/machine.c ${workloads})
add_executable(simulate-measure EXCLUDE_FROM_ALL native/measure.c)
target_link_libraries(simulate-virtual PRIVATE simulate-engine simulate-program simulate-platform)
target_link_libraries(simulate-native PRIVATE filch-objects)
target_link_libraries(simulate-measure PRIVATE filch-objects)

foreach(program simulate-virtual simulate-native simulate-measure)
    target_link_libraries(${program} PRIVATE simulate-complain)
    filch_warnings(${program})
endforeach()
