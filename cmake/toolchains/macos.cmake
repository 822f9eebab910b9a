# macOS on 64-bit Arm.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 22)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(zig_target aarch64-macos)
# Nothing is installed, so no library's name needs changing afterwards.
find_program(CMAKE_INSTALL_NAME_TOOL false)
include(${CMAKE_CURRENT_LIST_DIR}/Zig.cmake)
