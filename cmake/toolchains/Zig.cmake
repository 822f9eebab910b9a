# Compiles for `zig_target` with the zig that is on the PATH. Nothing can be run.
find_program(ZIG zig REQUIRED)
set(CMAKE_C_COMPILER ${ZIG} cc -target ${zig_target})
set(CMAKE_CXX_COMPILER ${ZIG} c++ -target ${zig_target})
set(CMAKE_C_FLAGS_INIT -fno-sanitize=undefined) # which zig turns on in unoptimised code
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF) # zig refuses --dependency-file
set(CMAKE_C_ARCHIVE_CREATE "${ZIG} ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "${ZIG} ar qs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
