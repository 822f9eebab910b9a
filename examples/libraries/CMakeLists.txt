pkg_check_modules(FFTW IMPORTED_TARGET fftw3)
pkg_check_modules(JXL IMPORTED_TARGET libjxl)
if(FFTW_FOUND AND JXL_FOUND)
    add_executable(example-libraries fftw.c jxl.c pictures.c try_adapters.c)
    target_compile_definitions(example-libraries PRIVATE _DEFAULT_SOURCE)
    target_link_libraries(example-libraries PRIVATE
        filch::filch fftw3_threads PkgConfig::FFTW PkgConfig::JXL m)
    filch_warnings(example-libraries)
endif()
# Without the two libraries this test fails, rather than go missing.
add_test(NAME example-libraries COMMAND ${CMAKE_CURRENT_BINARY_DIR}/example-libraries)
set_tests_properties(example-libraries PROPERTIES LABELS once)
