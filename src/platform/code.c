#include "platform/code.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

static struct dl_phdr_info program;

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD &&
            address - object->dlpi_addr - object->dlpi_phdr[i].p_vaddr <
                object->dlpi_phdr[i].p_memsz)
            return true;
    return false;
}

static int keep_first(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    program.dlpi_addr = object->dlpi_addr;
    program.dlpi_phdr = object->dlpi_phdr;
    program.dlpi_phnum = object->dlpi_phnum;
    return 1;
}

__attribute__((constructor)) static void find_program(void)
{
    dl_iterate_phdr(keep_first, nullptr);
}

struct code_place code_locate_in_program(uintptr_t address)
{
    if (holds(&program, address))
        return (struct code_place){"program", address - program.dlpi_addr};
    return (struct code_place){"", address};
}

static int place_if_held(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct code_place *place = context;
    if (!holds(object, place->offset))
        return 0;
    const char *slash = strrchr(object->dlpi_name, '/');
    snprintf(place->file, sizeof place->file, "%s", slash ? slash + 1 : object->dlpi_name);
    place->offset -= object->dlpi_addr;
    return 1;
}

struct code_place code_locate(uintptr_t address)
{
    struct code_place place = code_locate_in_program(address);
    if (!place.file[0])
        dl_iterate_phdr(place_if_held, &place);
    return place;
}
