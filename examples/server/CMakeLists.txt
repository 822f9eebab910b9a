add_executable(example-server connection.c loop.c main.c service.c)
target_compile_definitions(example-server PRIVATE _GNU_SOURCE)
target_link_libraries(example-server PRIVATE filch::filch)
filch_warnings(example-server)

add_test(NAME example-server
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/client.py $<TARGET_FILE:example-server>)
