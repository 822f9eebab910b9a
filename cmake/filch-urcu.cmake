# Defines PkgConfig::FILCH_URCU, and filch_urcu_flags for pkg-config files, if liburcu is there.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(FILCH_URCU QUIET IMPORTED_TARGET liburcu-bp)
endif()

# The libraries go by name and not by path, so that a -static link takes the archives. liburcu's own
# flags put urcu-common first, which is the wrong order for archives.
if(FILCH_URCU_FOUND)
    list(TRANSFORM FILCH_URCU_LIBRARY_DIRS PREPEND -L OUTPUT_VARIABLE filch_urcu_flags)
    list(APPEND filch_urcu_flags -lurcu-bp -lurcu-common)
    list(JOIN filch_urcu_flags " " filch_urcu_flags)
    set_target_properties(PkgConfig::FILCH_URCU PROPERTIES
        INTERFACE_LINK_DIRECTORIES "${FILCH_URCU_LIBRARY_DIRS}"
        INTERFACE_LINK_LIBRARIES "urcu-bp;urcu-common")
endif()
