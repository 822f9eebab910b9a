# The folders are layers: a file uses only its own and those listed before it.
add_library(filch-objects OBJECT
    base/error.c

    policy/monitor.c

    sync/bitset.c
    sync/idle.c
    sync/wait_queue.c

    memory/allocator.c
    memory/blocks.c
    memory/reclaim.c
    memory/records.c
    memory/table.c

    queue/deque.c
    queue/fork_stack.c
    queue/lane.c
    queue/leapfrog.c
    queue/shares.c
    queue/timer_heap.c

    scheduler/board.c
    scheduler/event_log.c
    scheduler/events.c
    scheduler/fork_memory.c
    scheduler/forks.c
    scheduler/join.c
    scheduler/loop.c
    scheduler/loop_help.c
    scheduler/loop_owner.c
    scheduler/loop_work.c
    scheduler/notify.c
    scheduler/permit.c
    scheduler/pick.c
    scheduler/producer.c
    scheduler/quiescence.c
    scheduler/registry.c
    scheduler/scheduler.c
    scheduler/search.c
    scheduler/thread.c
    scheduler/victim.c
    scheduler/wait.c

    task/future.c
    task/future_wait.c
    task/group.c
    task/group_limit.c
    task/group_wait.c
    task/help.c
    task/inspect.c
    task/inspect_tasks.c
    task/launch.c
    task/purge.c
    task/queueing.c
    task/room.c
    task/run.c
    task/scan.c
    task/scope.c
    task/stopping.c
    task/task.c
    task/timer_service.c
    task/timers.c

    pool/blocking.c
    pool/config.c
    pool/deadlock.c
    pool/extra_permits.c
    pool/lifecycle.c
    pool/loop_watch.c
    pool/manager.c
    pool/monitor.c
    pool/retiring.c
    pool/serve.c
    pool/sizing.c
    pool/spawning.c
    pool/stages.c
    pool/sweeper.c

    api/algorithm.c
    api/dependants.c
    api/fork_join.c
    api/futures.c
    api/groups.c
    api/pools.c
    api/process.c
    api/submit.c
    api/timers.c)
add_subdirectory(platform)
add_subdirectory(observe)
add_subdirectory(parallel)

if(FILCH_URCU)
    target_sources(filch-objects PRIVATE memory/urcu.c)
else()
    target_sources(filch-objects PRIVATE memory/no_urcu.c)
endif()

set_target_properties(filch-objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(filch-objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(filch-objects PUBLIC _GNU_SOURCE)
target_compile_options(filch-objects PRIVATE -fno-lto)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # On i386, GNU ld cannot link what clang makes of thread_local without a PLT.
    target_compile_options(filch-objects PRIVATE -fno-semantic-interposition
        $<$<EQUAL:${CMAKE_SIZEOF_VOID_P},8>:-fno-plt>)
endif()

# TLS descriptors make finding the calling thread cheaper. In a library that is opened late, glibc
# before 2.40 may clobber vector registers in one, so only files that use none get them. Clang's
# descriptors do not survive the linking of the static library into one object.
include(CheckCCompilerFlag)
check_c_compiler_flag("-Werror -mtls-dialect=gnu2 -mgeneral-regs-only" FILCH_HAS_TLS_DESCRIPTORS)
if(FILCH_HAS_TLS_DESCRIPTORS AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set_source_files_properties(api/algorithm.c api/fork_join.c api/futures.c api/groups.c
        api/submit.c memory/reclaim.c task/scope.c
        PROPERTIES COMPILE_OPTIONS "-mtls-dialect=gnu2;-mgeneral-regs-only")
endif()

target_link_libraries(filch-objects PUBLIC ${filch_dependencies} Threads::Threads)
filch_warnings(filch-objects)
