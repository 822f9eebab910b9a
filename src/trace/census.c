#include "trace/census.h"

#include "base/annotate.h"

static _Atomic(struct traced_pool *) oldest;
static _Atomic(unsigned) walkers[2], open_side;

static struct traced_pool *follow(_Atomic(struct traced_pool *) *link)
{
    /* Pairs with the release in relink. */
    return atomic_load_explicit(link, memory_order_acquire);
}

static void relink(const struct traced_pool *from, struct traced_pool *to)
{
    _Atomic(struct traced_pool *) *link = &oldest;
    while (follow(link) != from)
        link = &follow(link)->next;
    /* Publishes the pool; pairs with the acquire in follow. */
    atomic_store_explicit(link, to, memory_order_release);
}

void census_add(struct traced_pool *pool)
{
    relink(NULL, pool);
}

void census_remove(struct traced_pool *pool)
{
    relink(pool, follow(&pool->next));
}

void census_clear(void)
{
    atomic_store_explicit(&oldest, NULL, memory_order_relaxed);
    for (unsigned side = 0; side < 2; side++)
        atomic_store_explicit(&walkers[side], 0, memory_order_relaxed);
}

/* New walkers are steered to the other side, so that a stream of them cannot hold this up. */
void census_await_walkers(void)
{
    fence_full();
    for (unsigned side = 0; side < 2; side++) {
        /* Pairs with the release in census_walk. A walker may be slow, as it writes to a file. */
        for (unsigned seen; (seen = atomic_load_explicit(&walkers[side], memory_order_acquire));) {
            atomic_store_explicit(&open_side, !side, memory_order_relaxed);
            futex_wait(&walkers[side], seen, clock_now() + MILLISECOND);
        }
    }
    annotate_acquire(walkers);
}

void census_walk(void (*visit)(struct traced_pool *pool, void *context), void *context)
{
    unsigned side = atomic_load_explicit(&open_side, memory_order_relaxed);
    atomic_fetch_add_explicit(&walkers[side], 1, memory_order_relaxed);
    /* Orders the count before the walk; pairs with the fence in census_await_walkers. */
    fence_after_rmw();
    for (struct traced_pool *pool = follow(&oldest); pool; pool = follow(&pool->next))
        visit(pool, context);
    annotate_release(walkers);
    /* Ends the walk. It wakes nobody, which without futexes would take a lock. */
    atomic_fetch_sub_explicit(&walkers[side], 1, memory_order_release);
}
