filch_add_test(progress callers.c cap.c children.c deep_waits.c manager.c short_blocks.c urgent.c
    LIBRARIES filch::filch test-every-algorithm test-every-wait)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT FILCH_PORTABLE)
    target_sources(test-progress PRIVATE child_processes.c)
endif()
