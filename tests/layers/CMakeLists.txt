# The tool reads ELF's symbols, whose names are those in the source.
if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR CMAKE_CROSSCOMPILING OR CMAKE_UNITY_BUILD)
    return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME layers
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/check-layers
        $<TARGET_OBJECTS:filch-objects>
    COMMAND_EXPAND_LISTS)
add_test(NAME layers-checker
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check_layers.py)
set_tests_properties(layers layers-checker PROPERTIES LABELS once ENVIRONMENT CC=${CMAKE_C_COMPILER})
