filch_add_test(pool
    compatibility.c
    config.c
    default_pool.c
    fairness.c
    frozen_thread.c
    idle.c
    memory.c
    order.c
    out_of_memory.c
    stats.c
    stealing.c
    submit.c)

filch_add_test(deque deque.c LIBRARIES filch-objects)

# Each public header compiles alone, as strict C11.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
    ${PROJECT_SOURCE_DIR}/include/filch.h ${PROJECT_SOURCE_DIR}/include/filch/*.h)
add_library(lone-headers OBJECT)
foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${header}.c CONTENT "#include <${header}>\n")
    target_sources(lone-headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.c)
endforeach()
target_link_libraries(lone-headers PRIVATE filch::filch)
set_target_properties(lone-headers PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
filch_warnings(lone-headers)
