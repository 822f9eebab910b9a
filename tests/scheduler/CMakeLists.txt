# The scheduler's parts, driven step by step by one thread.
filch_add_test(scheduler relay.c victims.c LIBRARIES filch-objects)
