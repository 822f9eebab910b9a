if(WIN32)
    target_sources(filch-objects PRIVATE windows/code.c windows/cpus.c windows/files.c
        windows/futex.c windows/pages.c windows/states.c windows/threads.c)
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
        target_sources(filch-objects PRIVATE windows/thread_local.c)
        # Whatever compiles the library's sources again needs this too.
        set(filch_prelude -include${CMAKE_CURRENT_SOURCE_DIR}/windows/thread_local.h CACHE INTERNAL "")
        target_compile_options(filch-objects PRIVATE ${filch_prelude})
    endif()
    # Visibility means nothing to a DLL.
    target_compile_options(filch-objects PUBLIC -Wno-attributes)
    return()
endif()

target_sources(filch-objects PRIVATE
    files.c posix/pages.c posix/signals.c posix/stack.c posix/threads.c)
if(APPLE)
    target_sources(filch-objects PRIVATE code_mach_o.c)
else()
    target_sources(filch-objects PRIVATE code.c)
endif()
if(LINUX)
    target_sources(filch-objects PRIVATE cgroup.c kernel_files.c topology.c)
endif()
if(LINUX AND NOT FILCH_PORTABLE)
    target_sources(filch-objects PRIVATE linux/barrier.c linux/cpus.c linux/threads.c)
else()
    target_sources(filch-objects PRIVATE portable/cpus.c portable/futex.c portable/threads.c)
endif()
