/* code.c for macOS. An offset counts from the start of its file's image. */
#include "platform/code.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <stdio.h>
#include <string.h>

static uintptr_t program;
static uint64_t program_size;

__attribute__((constructor)) static void find_program(void)
{
    const struct mach_header_64 *header = (const void *)_dyld_get_image_header(0);
    const struct segment_command_64 *command = (const void *)(header + 1);
    program = (uintptr_t)header; /* which begins the segment of code */
    for (uint32_t i = 0; i < header->ncmds; i++) {
        if (command->cmd == LC_SEGMENT_64 && strcmp(command->segname, SEG_TEXT) == 0)
            program_size = command->vmsize;
        command = (const void *)((const char *)command + command->cmdsize);
    }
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
