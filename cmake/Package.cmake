# CPack: a Debian package of what Install.cmake installs, and a source archive.
if(LINUX)
    set(CPACK_GENERATOR DEB)
else()
    set(CPACK_GENERATOR TGZ)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "lock-free work-stealing runtime for C and C++")
set(CPACK_PACKAGE_DESCRIPTION "One thread pool for fork-join computation and for tasks submitted from
anywhere. This package holds the libraries, their development files, filch-trace and the manual.")
set(CPACK_PACKAGE_CONTACT "The filch authors")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
if(FILCH_URCU)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "liburcu-dev, pkg-config")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.10), binutils") # for filch-trace
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

string(REGEX QUOTE source_tree "${PROJECT_SOURCE_DIR}")
string(REGEX QUOTE build_tree "${PROJECT_BINARY_DIR}")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME filch-${PROJECT_VERSION})
set(CPACK_SOURCE_IGNORE_FILES
    "^${build_tree}(/|$)"
    "^${source_tree}/(build[^/]*|\\.git|\\.cache|\\.mypy_cache|plots)(/|$)"
    "/__pycache__(/|$)")

include(CPack)
