filch_add_test(lost cancelled_algorithms.c lasting_failure.c memory.c room.c
    LIBRARIES filch::filch test-every-algorithm test-every-wait)
