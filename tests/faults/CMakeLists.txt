filch_add_test(faults tours.c sweeps.c storms.c address_space.c
    LIBRARIES torture-rounds filch-objects)
