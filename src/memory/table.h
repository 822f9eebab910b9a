/* Table: an array of pointers that only grows, so any thread can walk it without protection. */
#ifndef FILCH_MEMORY_TABLE_H
#define FILCH_MEMORY_TABLE_H

#include "base/atomics.h"
#include "memory/allocator.h"

enum { TABLE_PAGE_SIZE = 256, TABLE_PAGES = 256, TABLE_CAPACITY = TABLE_PAGE_SIZE * TABLE_PAGES };

/* Zeroed, it is empty. */
struct table {
    _Atomic(unsigned) count;
    void **pages[TABLE_PAGES];
};

/* One thread at a time. The entry gets the index table_count. False if there is no room. */
bool table_append(struct table *table, const filch_allocator *allocator, void *entry);
void table_destroy(struct table *table, const filch_allocator *allocator);

static inline unsigned table_count(const struct table *table)
{
    /* Pairs with the release in table_append. */
    return atomic_load_explicit(&table->count, memory_order_acquire);
}

static inline void *table_at(const struct table *table, unsigned index)
{
    return table->pages[index / TABLE_PAGE_SIZE][index % TABLE_PAGE_SIZE];
}

#endif
