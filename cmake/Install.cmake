# What `cmake --install` installs: libraries, headers, pkg-config files, the CMake package,
# filch-trace and the manual.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/filch)
set(generated ${PROJECT_BINARY_DIR}/to-install)

install(TARGETS filch filch-static filch-thpool filch-thpool-static
    EXPORT filch-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)

# Laid out as in the source tree, so that the manual's links hold.
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/filch)
install(FILES LICENSE DESTINATION ${doc_dir} RENAME copyright)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${doc_dir})
install(DIRECTORY docs examples DESTINATION ${doc_dir}
    FILES_MATCHING REGEX "\\.(md|svg|c|h|cpp|py)$")

file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/filch-trace.in ${generated}/filch-trace @ONLY)
install(PROGRAMS ${generated}/filch-trace TYPE BIN)
install(PROGRAMS tools/filch-trace DESTINATION ${CMAKE_INSTALL_DATADIR}/filch)
install(DIRECTORY tools/filch_trace DESTINATION ${CMAKE_INSTALL_DATADIR}/filch
    PATTERN __pycache__ EXCLUDE)

install(EXPORT filch-targets NAMESPACE filch:: DESTINATION ${package_dir})
write_basic_package_version_file(${generated}/filch-config-version.cmake
    COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/filch-config.cmake ${CMAKE_CURRENT_LIST_DIR}/filch-urcu.cmake
    ${generated}/filch-config-version.cmake
    DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that the installed tree can be moved.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

list(TRANSFORM filch_dependencies PREPEND -l OUTPUT_VARIABLE private_flags)
list(TRANSFORM private_flags REPLACE "^-lPkgConfig::FILCH_URCU$" "${filch_urcu_flags}")
list(JOIN private_flags " " private_flags)
if(NOT APPLE AND NOT WIN32)
    set(nodelete -Wl,-z,nodelete)
endif()

function(filch_install_pc pc_name pc_description pc_libs pc_private pc_requires)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/filch.pc.in ${generated}/${pc_name}.pc @ONLY)
    install(FILES ${generated}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# The archives are named by path, as -l would choose the shared libraries beside them.
filch_install_pc(filch "A lock-free work-stealing runtime"
    "-L\${libdir} -lfilch" "${private_flags}" "")
filch_install_pc(filch-static "A lock-free work-stealing runtime, linked statically"
    "\${libdir}/libfilch.a ${nodelete} ${private_flags}" "" "")
filch_install_pc(filch-thpool "The interface of C-Thread-Pool, on filch"
    "-L\${libdir} -lfilch-thpool" "" "filch = ${PROJECT_VERSION}")
filch_install_pc(filch-thpool-static "The interface of C-Thread-Pool, on filch, linked statically"
    "\${libdir}/libfilch-thpool.a" "" "filch-static = ${PROJECT_VERSION}")
