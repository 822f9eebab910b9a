# find_package(filch) gives filch::filch, filch::filch-static, filch::thpool and filch::thpool-static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

# Only the static libraries need liburcu's development files.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(FILCH_URCU QUIET IMPORTED_TARGET liburcu-bp)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/filch-targets.cmake")
