# Linux with musl, by the machine's gcc and Debian's musl-dev. Tests run natively. There is no C++
# library for it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
find_program(GCC gcc REQUIRED)
set(CMAKE_C_COMPILER ${GCC} -specs=/usr/lib/x86_64-linux-musl/musl-gcc.specs)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
