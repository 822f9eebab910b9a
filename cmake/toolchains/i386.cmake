# 32-bit x86 Linux. Tests run on the machine's own kernel.
set(CMAKE_SYSTEM_PROCESSOR i686)
set(triple i686-linux-gnu)
set(multiarch i386-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/Clang.cmake)

# Programs name the cross C library, so that they run without one being installed.
set(c_library /usr/${triple}/lib)
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,--dynamic-linker,${c_library}/ld-linux.so.2"
    " -Wl,--disable-new-dtags,-rpath,${c_library}:${libraries}")
set(CMAKE_CROSSCOMPILING_EMULATOR env)
