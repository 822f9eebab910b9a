# What the tests need on other systems, and which of them make no sense there.
set(family unix)
set(unfit "")

# Tests count in `long`, to which an unsigned converts without loss only where it has 64 bits.
if(WIN32 OR CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(filch_excused_warnings -Wno-sign-conversion -Wno-sign-compare)
endif()

if(WIN32)
    set(family windows)
    add_library(posix-on-windows STATIC tests/support/windows/posix.c)
    target_compile_options(posix-on-windows INTERFACE
        "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/tests/support/windows/posix.h")
    target_include_directories(posix-on-windows INTERFACE tests/support/windows)
    # Windows gives a main thread 2 MB.
    target_link_options(posix-on-windows INTERFACE LINKER:--stack,8388608)
    target_link_libraries(posix-on-windows PUBLIC ntdll)
    filch_warnings(posix-on-windows)

    # These are about fork(), signals, resource limits, seccomp or Linux's own files.
    list(APPEND unfit
        guest faults/address_space.c faults/storms.c pool/frozen_thread.c
        elastic/cgroup.c platform/limits.c platform/signals.c report/trace_calls.c
        scheduler/victims.c)
endif()

# Removes those folders and files from the list named, whose paths start at the present folder.
function(filch_drop_unfit list)
    foreach(path IN LISTS ${list})
        file(RELATIVE_PATH from_top ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR}/${path})
        if(from_top IN_LIST unfit)
            list(REMOVE_ITEM ${list} ${path})
        endif()
    endforeach()
    return(PROPAGATE ${list})
endfunction()
