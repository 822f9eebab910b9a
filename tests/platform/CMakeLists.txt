filch_add_test(platform float_mode.c futex.c limits.c pages.c signals.c states.c threads.c
    LIBRARIES filch-objects m)

if(LINUX AND NOT FILCH_PORTABLE)
    filch_add_test(platform-linux barrier.c children.c cpus.c kernel_files.c LIBRARIES filch-objects)
    target_link_options(test-platform-linux PRIVATE LINKER:--wrap=syscall)
endif()

add_executable(fork-speed fork_speed.c)
target_compile_definitions(fork-speed PRIVATE _GNU_SOURCE NDEBUG)
target_compile_options(fork-speed PRIVATE -O2)
target_link_libraries(fork-speed PRIVATE filch::filch)
filch_warnings(fork-speed)
