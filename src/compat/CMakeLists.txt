add_library(filch-thpool SHARED thpool.c)
target_link_libraries(filch-thpool PRIVATE filch)
set_target_properties(filch-thpool PROPERTIES
    EXPORT_NAME thpool
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    # A program that names only this library must still find libfilch beside it.
    INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

add_library(filch-thpool-static STATIC thpool.c)
target_link_libraries(filch-thpool-static PRIVATE filch-static)
set_target_properties(filch-thpool-static PROPERTIES
    EXPORT_NAME thpool-static
    OUTPUT_NAME filch-thpool
    POSITION_INDEPENDENT_CODE ON)

foreach(kind thpool thpool-static)
    target_include_directories(filch-${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    filch_warnings(filch-${kind})
    add_library(filch::${kind} ALIAS filch-${kind})
endforeach()
