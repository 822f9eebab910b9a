filch_add_test(task back_pressure.c options.c priorities.c)
filch_add_test(group groups.c group_back_pressure.c group_callbacks.c group_cancelling.c
    group_closing.c group_limits.c group_timeouts.c LIBRARIES filch::filch test-every-wait)
filch_add_test(future futures.c continuations.c promises.c safe_waits.c)
filch_add_test(timer timers.c timer_lifecycle.c)

add_library(test-every-wait OBJECT every_wait.c)
target_link_libraries(test-every-wait PUBLIC test-support)
filch_warnings(test-every-wait)
