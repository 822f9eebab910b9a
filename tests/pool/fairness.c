/* The share of picks that each kind of waiting task is promised, beside a task that never stops
 * resubmitting itself. One worker is free, so its picks are all that there are. */
#include "support/support.h"

enum { EACH = 12 };

typedef struct {
    int one_in;
    int last_pick;
} queue;

static queue outside = {.one_in = 64}, low = {.one_in = 128}, oldest = {.one_in = 256};
static int picks, waiting;
static gate all_are_queued = GATE_CLOSED;
static atomic_int is_over;

static void take_share(void *from)
{
    queue *self = from;
    REQUIRE_LE(++picks - self->last_pick, self->one_in);
    self->last_pick = picks;
    waiting--;
}

static void hog(void *unused)
{
    picks++;
    REQUIRE_LE(picks, EACH * oldest.one_in);
    if (waiting > 0)
        REQUIRE_OK(filch_submit(nullptr, hog, unused));
    else
        is_over = 1;
}

static void enqueue(filch_pool *pool, queue *kind)
{
    filch_task_options options = {.priority =
                                      kind == &low ? FILCH_PRIORITY_LOW : FILCH_PRIORITY_NORMAL};
    for (int i = 0; i < EACH; i++, waiting++)
        REQUIRE_OK(filch_submit_with(pool, take_share, kind, &options));
}

enum { OUTSIDE = 1, LOW_FROM_OUTSIDE = 2, OLDEST = 4, LOW_FROM_INSIDE = 8 };

static const int mixes[] = {OUTSIDE,
                            LOW_FROM_OUTSIDE,
                            OLDEST,
                            LOW_FROM_INSIDE,
                            OUTSIDE | LOW_FROM_OUTSIDE | OLDEST,
                            OUTSIDE | LOW_FROM_INSIDE | OLDEST};

static void start_hog(void *mix)
{
    if (AS_INT(mix) & OLDEST)
        enqueue(nullptr, &oldest);
    if (AS_INT(mix) & LOW_FROM_INSIDE)
        enqueue(nullptr, &low);
    REQUIRE_OK(filch_submit(nullptr, hog, nullptr));
    gate_pass(&all_are_queued);
}

TEST_EACH(waiting_tasks_get_their_promised_share_of_picks, i, COUNT_OF(mixes))
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(2);
    occupy(pool, &closed, 1);
    REQUIRE_OK(filch_submit(pool, start_hog, AS_POINTER(mixes[i])));
    WAIT_UNTIL(all_are_queued.arrived == 1);
    if (mixes[i] & OUTSIDE)
        enqueue(pool, &outside);
    if (mixes[i] & LOW_FROM_OUTSIDE)
        enqueue(pool, &low);
    gate_open(&all_are_queued);
    WAIT_UNTIL(is_over);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}
