# The first programs, and filch from Python and under MPI.
enable_language(CXX)

foreach(language c cpp)
    add_executable(example-first-${language} first.${language})
    target_link_libraries(example-first-${language} PRIVATE filch::filch)
    set_target_properties(example-first-${language} PROPERTIES CXX_STANDARD 17)
    filch_warnings(example-first-${language})
    add_test(NAME example-first-${language} COMMAND example-first-${language})
endforeach()
set_tests_properties(example-first-c PROPERTIES
    PASS_REGULAR_EXPRESSION "^hello, world\nfib\\(30\\) = 832040\n$")
set_tests_properties(example-first-cpp PROPERTIES
    PASS_REGULAR_EXPRESSION "^5 \\* 3 = 15\nfib\\(30\\) = 832040\n$")

# A sanitizer cannot follow the interpreter or the MPI library.
if(FILCH_SANITIZE)
    return()
endif()

add_test(NAME example-from-python
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/from_python.py $<TARGET_FILE:filch>)
set_tests_properties(example-from-python PROPERTIES
    LABELS once
    PASS_REGULAR_EXPRESSION "^lengths: 4 8 7\nsum of squares: 338350\n$")

pkg_check_modules(MPICH IMPORTED_TARGET mpich)
if(MPICH_FOUND)
    add_executable(example-mpi-primes mpi_primes.c)
    target_link_libraries(example-mpi-primes PRIVATE filch::filch PkgConfig::MPICH)
    filch_warnings(example-mpi-primes)
endif()
# Without MPICH this test fails, rather than go missing.
add_test(NAME example-mpi-primes
    COMMAND mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 2 -bind-to hwthread
        ${CMAKE_CURRENT_BINARY_DIR}/example-mpi-primes)
set_tests_properties(example-mpi-primes PROPERTIES
    LABELS once
    ENVIRONMENT UCX_TLS=self,sm
    PASS_REGULAR_EXPRESSION "78498 primes below 1000000 on 2 ranks\n0 tasks outside [^\n]*, 0 pools")
