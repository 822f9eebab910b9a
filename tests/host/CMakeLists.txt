filch_add_test(host floating_point.c
    LIBRARIES filch::filch filch::thpool test-every-algorithm test-every-wait m)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_sources(test-host PRIVATE address_space.c ends.c fibers.c forking.c signals.c)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT FILCH_PORTABLE)
    target_sources(test-host PRIVATE cpus.c)
    # It has a `syscall` of its own, which the libraries call in place of the C library's.
    filch_add_test(slow-barrier slow_barrier.c LIBRARIES filch::filch test-every-algorithm)
endif()
