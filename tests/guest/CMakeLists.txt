filch_add_test(guest exit.c fork.c sandbox.c seccomp.c signals.c threads.c)

if(FILCH_URCU)
    pkg_check_modules(HOST_URCU REQUIRED IMPORTED_TARGET liburcu-bp liburcu-memb)
    filch_add_test(rcu-host rcu_host.c LIBRARIES filch::filch PkgConfig::HOST_URCU)
endif()

# This test program does not link filch: only its plug-in does.
add_library(test-plugin MODULE plugin.c)
target_link_libraries(test-plugin PRIVATE filch::filch)
filch_warnings(test-plugin)
filch_add_test(unloading unloading.c LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(test-unloading PRIVATE PLUGIN="$<TARGET_FILE:test-plugin>")
add_dependencies(test-unloading test-plugin)

# The whole fork-join suite again, with membarrier refused from before the libraries load.
add_executable(without-membarrier without_membarrier.c seccomp.c)
target_compile_definitions(without-membarrier PRIVATE _GNU_SOURCE)
filch_warnings(without-membarrier)
add_test(NAME fork-without-membarrier COMMAND without-membarrier $<TARGET_FILE:test-fork>)
set_tests_properties(fork-without-membarrier PROPERTIES PROCESSORS 2)
