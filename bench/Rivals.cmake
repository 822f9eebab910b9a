# Finds the rivals. Each is optional: bench_rivals.h says which are here, and the interface target
# bench-rivals links them.

add_library(bench-rivals INTERFACE)

# bench_rival(NAME FOUND VERSION [LIBRARY...])
macro(bench_rival name found version)
    string(TOUPPER ${name} upper)
    if(${found})
        set(BENCH_HAVE_${upper} 1)
        set(BENCH_${upper}_VERSION "${version}")
        target_link_libraries(bench-rivals INTERFACE ${ARGN})
        string(APPEND BENCH_RIVAL_MACROS "#define BENCH_IF_${upper}(value) value\n")
    else()
        set(BENCH_HAVE_${upper} 0)
        set(BENCH_${upper}_VERSION missing)
        string(APPEND BENCH_RIVAL_MACROS "#define BENCH_IF_${upper}(value) NULL\n")
    endif()
    string(APPEND BENCH_RIVAL_MACROS "#define BENCH_HAVE_${upper} ${BENCH_HAVE_${upper}}\n")
    string(APPEND BENCH_VERSIONS "{\"${name}\", \"${BENCH_${upper}_VERSION}\"}, ")
endmacro()

# Cargo builds in a copy of the crate, to keep its lock file out of the source tree.
function(bench_build_rayon)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/contestants/rayon)
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/rayon)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${source}/*.rs ${source}/Cargo.toml)
    file(CONFIGURE OUTPUT ${copy}/.cargo/config.toml CONTENT [[
[source.crates-io]
replace-with = "packaged"
[source.packaged]
directory = "@FILCH_BENCH_CRATES@"
]] @ONLY)
    add_custom_command(OUTPUT ${rayon_library}
        COMMAND ${CMAKE_COMMAND} -E copy_directory ${source} ${copy}
        COMMAND ${BENCH_CARGO} build --release --offline --quiet --target-dir target
        DEPENDS ${files}
        WORKING_DIRECTORY ${copy}
        COMMENT "Building the rayon contestant"
        VERBATIM)
    add_custom_target(bench-rayon DEPENDS ${rayon_library})
    add_dependencies(bench-rivals bench-rayon)
endfunction()

set(FILCH_BENCH_CRATES /usr/share/cargo/registry CACHE PATH "Where rayon's sources are installed")
set(rayon_library ${CMAKE_CURRENT_BINARY_DIR}/rayon/target/release/libbench_rayon.a)

if(FILCH_BENCH_RIVALS)
    pkg_check_modules(glib QUIET IMPORTED_TARGET glib-2.0)
    pkg_check_modules(libuv QUIET IMPORTED_TARGET libuv)
    pkg_check_modules(fftw QUIET IMPORTED_TARGET fftw3)
    pkg_check_modules(jxl QUIET IMPORTED_TARGET libjxl libjxl_threads)
    find_package(OpenMP QUIET COMPONENTS C)
    if(CMAKE_CXX_COMPILER)
        find_package(TBB QUIET CONFIG)
    endif()
    find_library(BENCH_PTHREADPOOL pthreadpool)
    find_path(BENCH_PTHREADPOOL_INCLUDE pthreadpool.h)
    if(BENCH_PTHREADPOOL AND BENCH_PTHREADPOOL_INCLUDE)
        set(pthreadpool_found TRUE)
        target_include_directories(bench-rivals SYSTEM INTERFACE ${BENCH_PTHREADPOOL_INCLUDE})
    endif()
    find_program(BENCH_PIGZ pigz)
    if(BENCH_PIGZ)
        set(pigz_found TRUE)
        execute_process(COMMAND ${BENCH_PIGZ} --version OUTPUT_VARIABLE pigz_version)
        string(REGEX MATCH "[0-9.]+" pigz_version "${pigz_version}")
    endif()
    find_program(BENCH_CARGO cargo)
    file(GLOB rayon_crate ${FILCH_BENCH_CRATES}/rayon-1.*)
    if(BENCH_CARGO AND rayon_crate)
        execute_process(COMMAND ${BENCH_CARGO} --version OUTPUT_VARIABLE cargo_version ERROR_QUIET)
        string(REGEX MATCH "[0-9.]+" cargo_version "${cargo_version}")
        string(REGEX MATCH "[0-9.]+$" rayon_version "${rayon_crate}")
        if(cargo_version)
            set(rayon_found TRUE)
            bench_build_rayon()
        endif()
    endif()
    set(openmp_found ${OpenMP_C_FOUND})
    set(tbb_found ${TBB_FOUND})
    set(glib_found ${glib_FOUND})
    set(libuv_found ${libuv_FOUND})
    set(fftw_found ${fftw_FOUND})
    set(jxl_found ${jxl_FOUND})
    list(APPEND OpenMP_C_LIB_NAMES unknown)
    list(GET OpenMP_C_LIB_NAMES 0 openmp_runtime)
endif()

bench_rival(glib glib_found "${glib_VERSION}" PkgConfig::glib)
bench_rival(libuv libuv_found "${libuv_VERSION}" PkgConfig::libuv)
bench_rival(openmp openmp_found "lib${openmp_runtime}" OpenMP::OpenMP_C)
bench_rival(tbb tbb_found "${TBB_VERSION}" TBB::tbb)
bench_rival(rayon rayon_found "${rayon_version} (cargo ${cargo_version})"
    ${rayon_library} ${CMAKE_DL_LIBS})
bench_rival(pthreadpool pthreadpool_found installed ${BENCH_PTHREADPOOL})
bench_rival(fftw fftw_found "${fftw_VERSION}" fftw3_threads PkgConfig::fftw)
bench_rival(jxl jxl_found "${jxl_libjxl_VERSION}" PkgConfig::jxl)
bench_rival(pigz pigz_found "${pigz_version}")
