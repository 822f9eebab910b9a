# 32-bit x86 Linux, by Debian's cross compiler. Tests run on the machine's own kernel.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_C_COMPILER i686-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER i686-linux-gnu-g++)
set(multiarch i386-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)

# Programs name the cross compiler's C library, so that they run without one being installed.
set(c_library /usr/i686-linux-gnu/lib)
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,--dynamic-linker,${c_library}/ld-linux.so.2"
    " -Wl,--disable-new-dtags,-rpath,${c_library}:${libraries}")
set(CMAKE_CROSSCOMPILING_EMULATOR env)
