/* Roster: a table of pointers that only grows, so any thread can walk it without protection. */
#ifndef FILCH_QUEUE_ROSTER_H
#define FILCH_QUEUE_ROSTER_H

#include "base/atomics.h"
#include "base/memory.h"

enum {
    ROSTER_PAGE_SIZE = 256,
    ROSTER_PAGES = 256,
    ROSTER_CAPACITY = ROSTER_PAGE_SIZE * ROSTER_PAGES
};

/* Zeroed, it is empty. */
struct roster {
    _Atomic(unsigned) count;
    void **pages[ROSTER_PAGES];
};

/* One thread at a time. The entry gets the index roster_count. False if there is no room. */
bool roster_append(struct roster *roster, const filch_allocator *allocator, void *entry);
void roster_destroy(struct roster *roster, const filch_allocator *allocator);

static inline unsigned roster_count(const struct roster *roster)
{
    /* Pairs with the release in roster_append. */
    return atomic_load_explicit(&roster->count, memory_order_acquire);
}

static inline void *roster_at(const struct roster *roster, unsigned index)
{
    return roster->pages[index / ROSTER_PAGE_SIZE][index % ROSTER_PAGE_SIZE];
}

#endif
