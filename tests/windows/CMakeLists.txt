# What the guest suite and the tracing tests check by Unix's means.
if(NOT WIN32)
    return()
endif()

filch_add_test(windows ends.c traces.c)

# This test program does not link filch: it loads the DLL itself.
filch_add_test(late-loading late_loading.c LIBRARIES Threads::Threads)
add_dependencies(test-late-loading filch)
