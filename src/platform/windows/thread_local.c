/* Keeps the library's thread-local variables in one block of Windows' own thread-local storage. */
#include "platform/windows/thread_local.h"

#include <stdlib.h>

#include "platform/windows/windows.h"

/* What gcc makes for each variable. */
struct variable {
    size_t size, alignment;
    _Atomic(size_t) offset; /* from the start of a thread's storage; 0 until its first use */
    const void *initial_value;
};

enum { ALIGNMENT = 16, BLOCK_SIZE = 1024 };

/* Each thread gets a copy of this section. The start-up code defines where the section starts, and
 * which of a thread's copies is this module's. The name must sort before its end, .tls$ZZZ. */
__attribute__((section(".tls$FILCH"), aligned(ALIGNMENT))) static char block[BLOCK_SIZE] = {};
extern char _tls_start[];
extern unsigned long _tls_index;

__attribute__((cold, noinline)) static size_t place(struct variable *variable)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static size_t used;
    AcquireSRWLockExclusive(&lock);
    size_t offset = atomic_load_explicit(&variable->offset, memory_order_relaxed);
    if (!offset) {
        offset = (uintptr_t)block - (uintptr_t)_tls_start + used;
        used += (variable->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        /* Only a change to the library can bring these about, and its first test shows it. */
        if (used > BLOCK_SIZE || variable->alignment > ALIGNMENT || variable->initial_value)
            abort();
        atomic_store_explicit(&variable->offset, offset, memory_order_relaxed);
    }
    ReleaseSRWLockExclusive(&lock);
    return offset;
}

void *thread_local_address(void *variable)
{
    size_t offset =
        atomic_load_explicit(&((struct variable *)variable)->offset, memory_order_relaxed);
    if (unlikely(!offset))
        offset = place(variable);
    char **copies;
    __asm__("mov %%gs:0x58, %0" : "=r"(copies));
    return copies[_tls_index] + offset;
}
