/* Entry: what a queue holds for one task. It is two words, stored by value.
 *
 * A plain task is nothing but its entry: a function and an argument. Any other task lives in a
 * record (task/task.h). Its entry is the record's address with the top bit set, and a *tag* by
 * which waiters recognise the task: its group, or else the record itself.
 */
#ifndef FILCH_QUEUE_ENTRY_H
#define FILCH_QUEUE_ENTRY_H

#include <filch/base.h>

#include "base/atomics.h"

struct task;

struct entry {
    uint64_t code; /* never 0 */
    void *arg;
};

/* Thieves may read a cell while it is overwritten, so both words are atomic. */
struct cell {
    _Atomic(uint64_t) code;
    _Atomic(void *) arg;
};

#define ENTRY_HAS_RECORD (UINT64_C(1) << 63)

static inline struct entry entry_of_function(filch_fn fn, void *arg)
{
    return (struct entry){(uintptr_t)fn, arg};
}

static inline struct entry entry_of_task(struct task *task, void *tag)
{
    return (struct entry){(uintptr_t)task | ENTRY_HAS_RECORD, tag};
}

static inline bool entry_has_record(struct entry entry)
{
    return (entry.code & ENTRY_HAS_RECORD) != 0;
}

static inline struct task *entry_task(struct entry entry)
{
    return (struct task *)(uintptr_t)(entry.code & ~ENTRY_HAS_RECORD);
}

/* Takes a look at a queued entry without taking it. True ends the search. */
typedef bool (*entry_matcher)(struct entry entry, void *context);

static inline struct entry cell_read(const struct cell *cell)
{
    struct entry entry;
    /* Pairs with the release in cell_write. */
    entry.code = atomic_load_explicit(&cell->code, memory_order_acquire);
    entry.arg = atomic_load_explicit(&cell->arg, memory_order_relaxed);
    return entry;
}

static inline void cell_write(struct cell *cell, struct entry entry)
{
    atomic_store_explicit(&cell->arg, entry.arg, memory_order_relaxed);
    /* Publishes the entry; pairs with the acquire in cell_read. */
    atomic_store_explicit(&cell->code, entry.code, memory_order_release);
}

/* The positions in one queue from `from` up to, but without, `to`. */
struct range {
    int64_t from, to;
};

#define WHOLE_QUEUE ((struct range){0, INT64_MAX})

#endif
