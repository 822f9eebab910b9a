/* code.c for macOS. An offset counts from the start of its file's image. */
#include "platform/code.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/getsect.h>
#include <stdio.h>
#include <string.h>

static uintptr_t program;
static unsigned long program_size;

__attribute__((constructor)) static void find_program(void)
{
    program =
        (uintptr_t)getsegmentdata((const void *)_dyld_get_image_header(0), "__TEXT", &program_size);
}

struct code_place code_locate_in_program(uintptr_t address)
{
    if (address - program < program_size)
        return (struct code_place){"program", address - program};
    return (struct code_place){"", address};
}

struct code_place code_locate(uintptr_t address)
{
    struct code_place place = code_locate_in_program(address);
    Dl_info library;
    if (!place.file[0] && dladdr((void *)address, &library)) {
        const char *slash = strrchr(library.dli_fname, '/');
        snprintf(place.file, sizeof place.file, "%s", slash ? slash + 1 : library.dli_fname);
        place.offset -= (uintptr_t)library.dli_fbase;
    }
    return place;
}
