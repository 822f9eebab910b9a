/* Floods of tiny tasks. In place of a ticket, each has one byte. */
#include <string.h>

#include "acts.h"

enum { CELLS = 8 << MOST_FLOOD_BITS, BATCH = 300 };
enum { UNUSED, OWED, PAID };

static unsigned char cells[CELLS];
static tally cells_taken;

static void pay(void *arg)
{
    unsigned char *cell = arg;
    CHECK(*cell == OWED);
    *cell = PAID;
}

static size_t submit_singly(filch_pool *pool, filch_group *group, unsigned char *first,
                            size_t count)
{
    size_t at = 0;
    while (at < count && GRANTED(group ? filch_group_submit(group, pay, first + at)
                                       : filch_submit(pool, pay, first + at)))
        at++;
    return at;
}

static size_t submit_batches(filch_pool *pool, unsigned char *first, size_t count)
{
    size_t at = 0;
    for (bool granted = true; granted && at < count;) {
        void *args[BATCH];
        size_t size = count - at < BATCH ? count - at : BATCH, accepted;
        for (size_t i = 0; i < size; i++)
            args[i] = first + at + i;
        granted = GRANTED(filch_submit_batch(pool, pay, args, size, &accepted));
        CHECK(granted == (accepted == size));
        at += accepted;
    }
    return at;
}

static size_t submit_in_group(filch_pool *pool, unsigned char *first, size_t count)
{
    filch_group *group;
    if (!GRANTED(filch_group_create_with(pool, &group, &(filch_group_options){.detached = true})))
        return 0;
    size_t accepted = submit_singly(pool, group, first, count);
    int status = filch_group_wait(group, FILCH_FOREVER);
    CHECK(status ? this_round.plan.ending == ENDS_DISCARDING : !memchr(first, OWED, accepted));
    filch_group_destroy(group);
    return accepted;
}

void act_flood(struct scope *scope)
{
    dice *d = &scope->dice;
    unsigned index = scope_pick_pool(scope);
    filch_pool *pool = scope_name_pool(scope, index);
    /* Under a queue limit each task may cost a sleep. */
    unsigned bits = this_round.plan.configs[index].queue_limit ? 6 : this_round.plan.flood_bits;
    size_t count = bits == MOST_FLOOD_BITS ? 1 + below(d, 1U << bits) : magnitude(d, bits);
    unsigned manner = below(d, 3);
    size_t start = (size_t)tally_add(&cells_taken, (long)count);
    if (start + count > CELLS)
        return;

    unsigned char *first = memset(cells + start, OWED, count);
    size_t accepted = manner == 0   ? submit_singly(pool, nullptr, first, count)
                      : manner == 1 ? submit_batches(pool, first, count)
                                    : submit_in_group(pool, first, count);
    CHECK(!memchr(first + accepted, PAID, count - accepted));
    memset(first + accepted, UNUSED, count - accepted);
}

void floods_audit(struct totals *totals)
{
    size_t used = tally_get(&cells_taken) < CELLS ? (size_t)tally_get(&cells_taken) : CELLS;
    uint64_t owed = 0, paid = 0;
    for (size_t i = 0; i < used; i++) {
        owed += cells[i] == OWED;
        paid += cells[i] == PAID;
    }
    CHECK(owed == 0 || this_round.plan.ending == ENDS_DISCARDING);
    totals->tasks += paid;
    totals->cancelled += owed;
    memset(cells, UNUSED, used);
    tally_set(&cells_taken, 0);
}
