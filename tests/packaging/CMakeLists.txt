if(FILCH_SANITIZE OR NOT FILCH_INSTALL)
    return()
endif()
enable_language(CXX)

add_test(NAME exported-symbols
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-symbols ${PROJECT_SOURCE_DIR}/cmake/exported-symbols.txt
        $<TARGET_PROPERTY:filch,SOVERSION> $<TARGET_FILE:filch> $<TARGET_FILE:filch-thpool>
        $<TARGET_FILE:filch-static> $<TARGET_FILE:filch-thpool-static>)
set_tests_properties(exported-symbols PROPERTIES LABELS once)

foreach(way installed deb subdirectory fetched)
    add_test(NAME packaging-${way}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume ${way} ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
    set_tests_properties(packaging-${way} PROPERTIES
        LABELS once
        ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
# These write install_manifest.txt in the build tree.
set_tests_properties(packaging-installed packaging-deb PROPERTIES RESOURCE_LOCK install-manifest)
