# A sanitizer cannot see the synchronisation inside the rivals, and would call it a race.
string(FIND "${CMAKE_C_FLAGS}" -fsanitize sanitizer_flag)
if(sanitizer_flag EQUAL -1 AND NOT FILCH_SANITIZE)
    set(unsanitized ON)
endif()
option(FILCH_BENCH_RIVALS "Race the other libraries that are installed" ${unsanitized})

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

set(BENCH_VERSIONS "{\"filch\", \"${PROJECT_VERSION}\"}, \
{\"compiler\", \"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"}, \
{\"build\", \"${CMAKE_BUILD_TYPE}\"}, ")
include(Rivals.cmake)
configure_file(bench_rivals.h.in generated/bench_rivals.h @ONLY)
configure_file(bench_versions.h.in generated/bench_versions.h @ONLY)

# Compiled once, against filch's headers only: each program below links its own kind of filch.
function(bench_objects target)
    add_library(${target} OBJECT ${ARGN})
    target_include_directories(${target} PRIVATE
        ${CMAKE_CURRENT_FUNCTION_LIST_DIR}
        ${bench_generated}
        $<TARGET_PROPERTY:filch::filch,INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_link_libraries(${target} PUBLIC bench-rivals PkgConfig::jansson Threads::Threads m
        ${CMAKE_DL_LIBS})
    filch_warnings(${target})
    # The fields that a workload's description omits are meant to be zero.
    target_compile_options(${target} PRIVATE -Wno-missing-field-initializers)
endfunction()
set(bench_generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB harness CONFIGURE_DEPENDS harness/*.c support/*.c contestants/*.c contestants/*.cpp)
file(GLOB_RECURSE workloads CONFIGURE_DEPENDS workloads/*.c workloads/*.cpp)

# Some rows race the examples' own code.
set(examples ${PROJECT_SOURCE_DIR}/examples)
list(APPEND workloads
    ${examples}/server/connection.c ${examples}/server/loop.c ${examples}/server/service.c
    ${examples}/libraries/fftw.c ${examples}/libraries/jxl.c)
if(BENCH_HAVE_JXL)
    list(APPEND workloads ${examples}/libraries/pictures.c)
endif()

# A file named for a rival, such as tbb.cpp or sort_tbb.cpp, is left out if that rival is missing.
foreach(sources harness workloads)
    foreach(rival glib libuv openmp tbb pthreadpool pigz fftw jxl)
        string(TOUPPER ${rival} upper)
        if(NOT BENCH_HAVE_${upper})
            list(FILTER ${sources} EXCLUDE REGEX "[/_]${rival}\\.c(pp)?$")
        endif()
    endforeach()
    if(NOT CMAKE_CXX_COMPILER)
        list(FILTER ${sources} EXCLUDE REGEX "\\.cpp$")
    endif()
endforeach()

bench_objects(bench-harness ${harness})
bench_objects(bench-workloads ${workloads})
target_compile_definitions(bench-workloads PRIVATE
    BENCH_TRACE_TOOL="${PROJECT_SOURCE_DIR}/tools/filch-trace")
if(TARGET parallel_gzip)
    target_compile_definitions(bench-workloads PRIVATE
        BENCH_GZIP_EXAMPLE="$<TARGET_FILE:parallel_gzip>")
    add_dependencies(bench-workloads parallel_gzip)
endif()

add_executable(filch-bench)
target_link_libraries(filch-bench PRIVATE bench-harness bench-workloads filch::filch filch::thpool)

# `filch-bench --static` starts this twin.
add_executable(filch-bench-static)
target_link_libraries(filch-bench-static PRIVATE bench-harness bench-workloads
    filch::filch-static filch::thpool-static)
add_dependencies(filch-bench filch-bench-static)

if(FILCH_BUILD_TESTS)
    add_subdirectory(tests)
endif()
