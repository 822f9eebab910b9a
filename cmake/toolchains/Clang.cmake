# Compiles for `triple` with clang, and with the binutils and C library that Debian has for it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET ${triple})
set(CMAKE_CXX_COMPILER_TARGET ${triple})
find_program(CMAKE_LINKER ${triple}-ld REQUIRED)
find_program(CMAKE_OBJCOPY ${triple}-objcopy REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
