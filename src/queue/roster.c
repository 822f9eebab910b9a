#include "queue/roster.h"

#define PAGE_BYTES (ROSTER_PAGE_SIZE * sizeof(void *))

bool roster_append(struct roster *roster, const filch_allocator *allocator, void *entry)
{
    unsigned index = roster_count(roster);
    if (index == ROSTER_CAPACITY)
        return false;
    void ***page = &roster->pages[index / ROSTER_PAGE_SIZE];
    if (!*page)
        *page = (void **)memory_allocate(allocator, PAGE_BYTES);
    if (!*page)
        return false;
    (*page)[index % ROSTER_PAGE_SIZE] = entry;
    /* Publishes the entry; pairs with the acquire in roster_count. */
    atomic_store_explicit(&roster->count, index + 1, memory_order_release);
    return true;
}

void roster_destroy(struct roster *roster, const filch_allocator *allocator)
{
    for (size_t page = 0; page < ROSTER_PAGES && roster->pages[page]; page++)
        memory_release(allocator, roster->pages[page], PAGE_BYTES);
}
