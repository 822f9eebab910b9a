/* What code compiled with -fsanitize=thread calls before each plain access. The sanitizer's atomic
 * operations are left undefined, so that one which bypasses the seam fails to link. */
#include "engine.h"

#define HOOK(name, parameters, size, access)                                                       \
    void __tsan_##name parameters;                                                                 \
    void __tsan_##name parameters                                                                  \
    {                                                                                              \
        memory_access(place, size, access, __builtin_return_address(0));                           \
    }

#define HOOKS(suffix, parameters, size)                                                            \
    HOOK(read##suffix, parameters, size, ACCESS_READ)                                              \
    HOOK(write##suffix, parameters, size, ACCESS_WRITE)

HOOKS(1, (void *place), 1)
HOOKS(2, (void *place), 2)
HOOKS(4, (void *place), 4)
HOOKS(8, (void *place), 8)
HOOKS(16, (void *place), 16)
HOOKS(_range, (void *place, size_t size), size)

void __tsan_init(void);
void __tsan_init(void) {}
