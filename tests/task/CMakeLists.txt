filch_add_test(task back_pressure.c options.c priorities.c)
filch_add_test(group groups.c group_callbacks.c group_cancelling.c group_limits.c)
filch_add_test(future futures.c continuations.c promises.c safe_waits.c)
filch_add_test(timer timers.c timer_lifecycle.c)
