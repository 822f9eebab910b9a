# Linux with musl, by Debian's wrapper for gcc, which has no C++ library. Tests run natively.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER musl-gcc)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
