# The folders are layers: a file includes only from its own and from those listed before it.
add_library(filch-objects OBJECT
    base/error.c
    base/memory.c

    queue/deque.c
    queue/fork_stack.c
    queue/lane.c
    queue/leapfrog.c
    queue/reclaim.c
    queue/records.c
    queue/roster.c
    queue/timer_heap.c

    sleep/idle.c
    sleep/lot.c

    scheduler/event_log.c
    scheduler/forks.c
    scheduler/help.c
    scheduler/join.c
    scheduler/pick.c
    scheduler/port.c
    scheduler/presence.c
    scheduler/quiescence.c
    scheduler/scheduler.c
    scheduler/search.c
    scheduler/submit.c
    scheduler/timers.c
    scheduler/victim.c
    scheduler/wait.c
    scheduler/watch.c
    scheduler/worker.c

    trace/census.c
    trace/chrome.c
    trace/delays.c
    trace/environment.c
    trace/gauge.c
    trace/output.c
    trace/reel.c
    trace/timeline.c
    trace/trace.c
    trace/track.c

    pool/config.c
    pool/control.c
    pool/crew.c
    pool/lifecycle.c
    pool/manager.c
    pool/monitor.c
    pool/process.c
    pool/sweeper.c

    task/call.c
    task/call_options.c
    task/compose.c
    task/continuation.c
    task/fork_join.c
    task/future.c
    task/future_wait.c
    task/group.c
    task/group_limit.c
    task/group_wait.c
    task/promise.c
    task/submit.c
    task/timer.c

    report/dump.c
    report/dump_queues.c
    report/dump_worker.c
    report/likeness.c
    report/stats.c)
add_subdirectory(parallel)
add_subdirectory(platform)

set_target_properties(filch-objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(filch-objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(filch-objects PUBLIC _GNU_SOURCE)
target_compile_options(filch-objects PRIVATE -fno-lto -fno-plt -fno-semantic-interposition)

# TLS descriptors make finding the calling thread cheaper. In a library that is opened late, glibc
# before 2.40 may clobber vector registers in one, so only files that use none get them.
include(CheckCCompilerFlag)
check_c_compiler_flag("-Werror -mtls-dialect=gnu2 -mgeneral-regs-only" FILCH_HAS_TLS_DESCRIPTORS)
if(FILCH_HAS_TLS_DESCRIPTORS)
    set_source_files_properties(task/fork_join.c task/future.c task/future_wait.c task/group.c
        task/group_wait.c task/submit.c
        PROPERTIES COMPILE_OPTIONS "-mtls-dialect=gnu2;-mgeneral-regs-only")
endif()

target_link_libraries(filch-objects PUBLIC PkgConfig::FILCH_URCU Threads::Threads)
filch_warnings(filch-objects)
