enable_language(CXX)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
if(NOT FILCH_BUILD_BENCH)
    list(FILTER pages EXCLUDE REGEX "/benchmark\\.md$") # its code needs the benchmark's headers
endif()

add_test(NAME docs
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_code.py
        --cc ${CMAKE_C_COMPILER} --cxx ${CMAKE_CXX_COMPILER}
        --root ${PROJECT_SOURCE_DIR} --build ${PROJECT_BINARY_DIR}
        --library $<TARGET_FILE:filch> --library $<TARGET_FILE:filch-thpool>
        ${pages})
add_test(NAME docs-checker
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check_code.py)
add_test(NAME docs-reference
    COMMAND ${CMAKE_COMMAND} -E env FILCH_REFERENCE_DIR=${CMAKE_CURRENT_BINARY_DIR}/reference
        ${PROJECT_SOURCE_DIR}/tools/reference)
set_tests_properties(docs docs-checker docs-reference PROPERTIES LABELS once)
