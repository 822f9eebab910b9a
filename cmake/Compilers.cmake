# The languages, and the compilers that are new enough for them.
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
foreach(language C CXX)
    set(CMAKE_${language}_STANDARD_REQUIRED ON)
    set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none

set(oldest_GNU 16)
set(oldest_Clang 20)
if(CMAKE_CROSSCOMPILING AND WIN32)
    set(oldest_GNU 12) # Debian's mingw-w64
endif()

if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang"
   OR CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
    message(FATAL_ERROR "filch needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, or later, but "
        "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. "
        "Choose another with `cmake --fresh -DCMAKE_C_COMPILER=...`.")
endif()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-include${CMAKE_CURRENT_LIST_DIR}/toolchains/c23.h)
endif()
