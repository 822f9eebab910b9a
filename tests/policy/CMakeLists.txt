# The policies read no clock, so these tests make up the time.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
filch_add_test(policy ${sources} LIBRARIES filch-objects)
