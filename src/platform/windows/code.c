/* An offset counts from the start of its file's image. */
#include "platform/code.h"

#include <stdio.h>
#include <string.h>

#include "platform/windows/windows.h"

struct code_place code_locate_in_program(uintptr_t address)
{
    const IMAGE_DOS_HEADER *program = (const void *)GetModuleHandleW(nullptr);
    const IMAGE_NT_HEADERS *headers = (const void *)((const char *)program + program->e_lfanew);
    if (address - (uintptr_t)program < headers->OptionalHeader.SizeOfImage)
        return (struct code_place){"program", address - (uintptr_t)program};
    return (struct code_place){"", address};
}

struct code_place code_locate(uintptr_t address)
{
    struct code_place place = code_locate_in_program(address);
    HMODULE library;
    char path[MAX_PATH];
    if (!place.file[0] &&
        GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                               GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           (const char *)address, &library) &&
        GetModuleFileNameA(library, path, sizeof path)) {
        const char *slash = strrchr(path, '\\');
        snprintf(place.file, sizeof place.file, "%.63s", slash ? slash + 1 : path);
        place.offset -= (uintptr_t)library;
    }
    return place;
}
