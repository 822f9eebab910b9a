# torture-rounds plays random programs. Link it with the library's objects to give them faults.
add_library(torture-rounds OBJECT
    acts.c algorithms.c delays.c faults.c floods.c flows.c forks.c futures.c groups.c ledger.c
    observers.c plan.c probes.c report.c requests.c round.c timers.c waits.c)
target_include_directories(torture-rounds PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(torture-rounds PUBLIC _GNU_SOURCE)
target_link_libraries(torture-rounds PUBLIC Threads::Threads)
if(WIN32)
    target_sources(torture-rounds PRIVATE wrappers_windows.c)
    target_link_libraries(torture-rounds PUBLIC posix-on-windows)
    set(calls __imp__aligned_malloc pages_allocate pages_reserve pages_commit pages_release
        thread_start thread_join thread_try_join thread_detach barrier_prepare barrier_all_threads
        futex_wait)
else()
    target_sources(torture-rounds PRIVATE wrappers_unix.c)
    set(calls posix_memalign mmap munmap pthread_create pthread_join pthread_tryjoin_np
        pthread_detach pthread_cond_wait syscall)
endif()
foreach(call IN LISTS calls)
    target_link_options(torture-rounds INTERFACE LINKER:--wrap=${call})
endforeach()
filch_warnings(torture-rounds)

# The library's sources once more, with a chance of delay before each atomic operation.
get_target_property(sources filch-objects SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[^/]")
add_library(filch-yielding OBJECT ${sources})
target_include_directories(filch-yielding PRIVATE $<TARGET_PROPERTY:filch-objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(filch-yielding PRIVATE $<TARGET_PROPERTY:filch-objects,COMPILE_DEFINITIONS>)
target_compile_options(filch-yielding PRIVATE ${filch_prelude}
    -O1 -g -UNDEBUG -include ${CMAKE_CURRENT_SOURCE_DIR}/yields.h)
target_link_libraries(filch-yielding PUBLIC ${filch_dependencies})
set_target_properties(filch-yielding PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(filch-torture main.c)
target_link_libraries(filch-torture PRIVATE torture-rounds filch-yielding)
filch_warnings(filch-torture)

# The same on the objects that ship, since a delay also keeps the compiler from reordering.
add_executable(filch-torture-plain main.c)
target_link_libraries(filch-torture-plain PRIVATE torture-rounds filch-objects)
filch_warnings(filch-torture-plain)
