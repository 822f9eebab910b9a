/* Numbered tasks that show whether each ran once, and whether its data came with it. */
#ifndef FILCH_TESTS_MODEL_LEDGER_H
#define FILCH_TESTS_MODEL_LEDGER_H

#include "engine/model.h"

enum { MOST_ITEMS = 8 };

/* Its fields are plain, so a hand-over that orders too little is a data race. */
static struct item {
    bool is_prepared;
    unsigned runs;
} items[MOST_ITEMS];

static unsigned items_run; /* an event */

static inline struct item *item_prepare(int number)
{
    items[number].is_prepared = true;
    return &items[number];
}

static inline void item_run(void *arg)
{
    struct item *item = arg;
    REQUIRE(item->is_prepared);
    REQUIRE(item->runs == 0);
    item->runs++;
    model_post(&items_run);
}

static inline void require_items_ran(int count)
{
    for (int i = 0; i < count; i++)
        REQUIRE(items[i].runs == 1);
}

#endif
