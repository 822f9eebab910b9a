# find_package(filch) gives filch::filch, filch::filch-static, filch::thpool and filch::thpool-static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

# Only the static libraries need liburcu's development files.
include("${CMAKE_CURRENT_LIST_DIR}/filch-urcu.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/filch-targets.cmake")
