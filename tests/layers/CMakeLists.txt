add_test(NAME layers-checker
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check_layers.py)
set_tests_properties(layers-checker PROPERTIES LABELS once)
