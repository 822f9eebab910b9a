/* Where a function lies, in the terms of addr2line: a file, and an address within that file. */
#ifndef FILCH_PLATFORM_CODE_H
#define FILCH_PLATFORM_CODE_H

#include <stdint.h>

struct code_place {
    char file[64]; /* "program", a library's name, or empty if the offset is just the address */
    uintptr_t offset;
};

/* It takes a lock of the dynamic loader. */
struct code_place code_locate(uintptr_t address);
/* It takes no lock, and knows of no library. */
struct code_place code_locate_in_program(uintptr_t address);

#endif
