filch_add_test(topology victims.c LIBRARIES filch-objects)
