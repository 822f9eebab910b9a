filch_add_test(faults tours.c sweeps.c storms.c address_space.c no_workers.c
    LIBRARIES torture-rounds filch-objects)
