filch_add_test(faults tours.c sweeps.c storms.c address_space.c LIBRARIES torture-rounds filch-objects)
if(FILCH_PORTABLE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_compile_definitions(test-faults PRIVATE WITHOUT_BARRIER)
endif()
