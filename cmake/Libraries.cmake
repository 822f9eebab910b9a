# The shared and the static library, both made from filch-objects.

add_library(filch SHARED $<TARGET_OBJECTS:filch-objects>)
set_target_properties(filch PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Thread destructors, filch's and liburcu's, must outlive dlclose.
target_link_options(filch PRIVATE LINKER:-z,nodelete)

# Hidden visibility does nothing for an archive. Linking the objects into one lets their internal
# names be made local, so that they cannot clash with a program's.
set(prelinked ${PROJECT_BINARY_DIR}/filch.o)
add_custom_command(OUTPUT ${prelinked}
    COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:filch-objects> -o ${prelinked}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${prelinked}
    DEPENDS filch-objects $<TARGET_OBJECTS:filch-objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(filch-static STATIC ${prelinked})
set_target_properties(filch-static PROPERTIES OUTPUT_NAME filch LINKER_LANGUAGE C)
target_link_options(filch-static INTERFACE LINKER:-z,nodelete)

foreach(library filch filch-static)
    add_library(filch::${library} ALIAS ${library})
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE PkgConfig::FILCH_URCU PUBLIC Threads::Threads)
endforeach()
