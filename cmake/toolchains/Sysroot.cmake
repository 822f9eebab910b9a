# Makes a cross build find its libraries in the build folder's sysroot/, which tools/sysroot fills.
# A toolchain file sets `multiarch` first, if they are Debian's binary packages.

# A trial compilation reads the toolchain file too, with a build folder of its own.
get_property(is_trial GLOBAL PROPERTY IN_TRY_COMPILE)
if(is_trial)
    return()
endif()

set(sysroot ${CMAKE_BINARY_DIR}/sysroot)
set(libraries ${sysroot}/usr/lib/${multiarch})
set(CMAKE_FIND_ROOT_PATH ${sysroot})
set(CMAKE_PREFIX_PATH /usr)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${sysroot})
set(ENV{PKG_CONFIG_ALLOW_SYSTEM_LIBS} 1)
set(PKG_CONFIG_USE_CMAKE_PREFIX_PATH OFF)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${sysroot}/usr/include)
if(multiarch)
    list(APPEND CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${sysroot}/usr/include/${multiarch})
    set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${libraries})
else()
    set(PKG_CONFIG_ARGN --static)
endif()
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${CMAKE_C_STANDARD_INCLUDE_DIRECTORIES})
