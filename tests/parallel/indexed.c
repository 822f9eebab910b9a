/* Loops whose body gets a dense thread number. */
#include "common.h"

#include <limits.h>

enum { MOST_THREADS = 12 };

typedef struct {
    unsigned threads;
    size_t begin;
    int *ledger;
    filch_fn also;
    void *arg;
    /* Plain, so that ThreadSanitizer checks the hand-over of a number between threads. */
    bool in_use[MOST_THREADS];
} sweep;

static void visit(void *ctx, unsigned index, size_t lo, size_t hi)
{
    sweep *self = ctx;
    REQUIRE(index < self->threads && index < MOST_THREADS && lo < hi);
    REQUIRE(!self->in_use[index]);
    self->in_use[index] = true;
    for (size_t i = lo; i < hi; i++)
        ledger_mark(&self->ledger[i - self->begin]);
    self->also(self->arg);
    self->in_use[index] = false;
}

static void check_sweep(filch_pool *pool, int count, sweep self)
{
    self.ledger = ledger_open(count + 1);
    REQUIRE_OK(filch_for_indexed(pool, self.begin, self.begin + (size_t)count, self.threads, visit,
                                 &self));
    REQUIRE_EQ(self.ledger[count], 0);
    ledger_close(self.ledger, count);
}

TEST_EACH(each_index_runs_once_under_a_number_that_nobody_else_holds, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    uint64_t seed = (uint64_t)kind;
    for (int round = 0; round < SCALED(500); round++) {
        size_t count = random_size(&seed, 17);
        sweep self = {.threads = 1 + (unsigned)random_below(&seed, MOST_THREADS),
                      .begin = round % 2 ? SIZE_MAX - count : (size_t)round,
                      .also = do_nothing};
        check_sweep(pool, (int)count, self);
    }
    filch_pool_destroy(pool);
}

static void block_briefly(void *unused)
{
    (void)unused;
    filch_blocking_begin();
    sleep_ns(200 * MICROSECOND);
    filch_blocking_end();
}

TEST(stand_ins_add_no_numbers)
{
    filch_pool *pool = POOL(.parallelism = 2);
    check_sweep(pool, 200, (sweep){.threads = 3, .also = block_briefly});
    filch_pool_destroy(pool);
}

TEST(every_number_is_used_when_the_bodies_are_slow)
{
    meeting everyone = {.expected = 4};
    filch_pool *pool = fixed_pool(4);
    check_sweep(pool, 4, (sweep){.threads = 4, .also = meet, .arg = &everyone});
    filch_pool_destroy(pool);
}

static void sweep_inside(void *unused)
{
    (void)unused;
    check_sweep(nullptr, 2000, (sweep){.threads = 3, .also = do_nothing});
}

TEST_EACH(indexed_loops_nest, kind, POOL_KINDS)
{
    filch_pool *pool = pool_of_kind(kind);
    check_sweep(pool, SCALED(1000), (sweep){.threads = 2, .also = sweep_inside});
    filch_pool_destroy(pool);
}

static void count_indices(void *total, unsigned index, size_t lo, size_t hi)
{
    (void)index;
    atomic_fetch_add((atomic_int *)total, (int)(hi - lo));
}

TEST(any_number_of_threads_but_none_may_be_asked_for)
{
    atomic_int total = 0;
    REQUIRE_EQ(filch_for_indexed(nullptr, 0, 10, 0, count_indices, &total), -EINVAL);
    REQUIRE_EQ(filch_for_indexed(nullptr, 2, 1, 1, count_indices, &total), -EINVAL);
    REQUIRE_EQ(filch_for_indexed(nullptr, 0, 10, 1, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(total, 0);
    REQUIRE_OK(filch_for_indexed(nullptr, 0, 1000, UINT_MAX, count_indices, &total));
    REQUIRE_EQ(total, 1000);
}
