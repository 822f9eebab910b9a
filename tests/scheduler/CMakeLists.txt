# The scheduler's parts, driven step by step by one thread.
filch_add_test(scheduler naps.c relay.c victims.c LIBRARIES filch-objects)
