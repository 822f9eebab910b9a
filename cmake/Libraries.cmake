# The shared and the static library, both made from filch-objects.

add_library(filch SHARED $<TARGET_OBJECTS:filch-objects>)
set_target_properties(filch PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Hidden visibility does nothing for an archive. Linking the objects into one lets their internal
# names be made local, so that they cannot clash with a program's.
set(prelinked ${PROJECT_BINARY_DIR}/filch.o)
set(merge ${CMAKE_LINKER} -r $<TARGET_OBJECTS:filch-objects> -o ${prelinked})
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT WIN32)
    # The final link would drop our copies of x86's shared thunks, although their names are local.
    list(APPEND merge --force-group-allocation)
endif()
if(APPLE) # Its linker does both steps.
    separate_arguments(compiler_arguments NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
    list(TRANSFORM CMAKE_OSX_ARCHITECTURES PREPEND "-arch;" OUTPUT_VARIABLE architectures)
    set(prelink COMMAND ${CMAKE_C_COMPILER} ${compiler_arguments} ${architectures} -r -nostdlib
        $<TARGET_OBJECTS:filch-objects> -o ${prelinked})
elseif(WIN32)
    set(prelink COMMAND ${merge}
        COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=filch_* ${prelinked})
else()
    set(prelink COMMAND ${merge} COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${prelinked})
endif()
add_custom_command(OUTPUT ${prelinked} ${prelink}
    DEPENDS filch-objects $<TARGET_OBJECTS:filch-objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(filch-static STATIC ${prelinked})
set_target_properties(filch-static PROPERTIES OUTPUT_NAME filch LINKER_LANGUAGE C)

# Thread destructors, filch's and liburcu's, must outlive dlclose. macOS never unloads a library that
# has thread-local variables, and on Windows the library pins itself.
if(NOT APPLE AND NOT WIN32)
    target_link_options(filch PRIVATE LINKER:-z,nodelete)
    target_link_options(filch-static INTERFACE LINKER:-z,nodelete)
endif()

# A DLL exports what it is told to, and cannot export a thread-local variable.
if(WIN32)
    set(symbol_list ${PROJECT_SOURCE_DIR}/cmake/exported-symbols.txt)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${symbol_list})
    file(STRINGS ${symbol_list} exports REGEX "^filch_")
    list(TRANSFORM exports REPLACE "^filch_impl_v1_stack$" filch_impl_v1_this_stack)
    list(JOIN exports "\n" exports)
    file(CONFIGURE OUTPUT filch.def CONTENT "EXPORTS\n${exports}\n")
    target_sources(filch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/filch.def)
endif()

foreach(library filch filch-static)
    add_library(filch::${library} ALIAS ${library})
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE ${filch_dependencies} PUBLIC Threads::Threads)
endforeach()
