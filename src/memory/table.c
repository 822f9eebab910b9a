#include "memory/table.h"

#define PAGE_BYTES (TABLE_PAGE_SIZE * sizeof(void *))

bool table_append(struct table *table, const filch_allocator *allocator, void *entry)
{
    unsigned index = table_count(table);
    if (index == TABLE_CAPACITY)
        return false;
    void ***page = &table->pages[index / TABLE_PAGE_SIZE];
    if (!*page)
        *page = (void **)memory_allocate(allocator, PAGE_BYTES);
    if (!*page)
        return false;
    (*page)[index % TABLE_PAGE_SIZE] = entry;
    /* Publishes the entry; pairs with the acquire in table_count. */
    atomic_store_explicit(&table->count, index + 1, memory_order_release);
    return true;
}

void table_destroy(struct table *table, const filch_allocator *allocator)
{
    for (size_t page = 0; page < TABLE_PAGES && table->pages[page]; page++)
        memory_release(allocator, table->pages[page], PAGE_BYTES);
}
