/* The parker and the wait queues lose no wake-up. */
#include "frozen.h"
#include "sync/parker.h"
#include "sync/wait_queue.h"

static struct parker parker;

static void release_parker(void *unused)
{
    (void)unused;
    item_prepare(0);
    parker_release(&parker);
}

CHECK(parker_release_against_timeout, 6, 0)
{
    model_start(release_parker, nullptr);
    model_explore();
    if (!parker_wait(&parker, clock_now() + SECOND))
        REQUIRE(parker_wait(&parker, FILCH_FOREVER));
    item_run(&items[0]);
}

static void open_latch(void *latch)
{
    atomic_store_explicit((_Atomic(bool) *)latch, true, memory_order_release);
    fence_full();
    wake_all(latch);
}

static bool is_open(void *latch)
{
    return atomic_load_explicit((_Atomic(bool) *)latch, memory_order_acquire);
}

static void await_latch(void *latch)
{
    while (!is_open(latch)) {
        struct waiter waiter;
        struct wait_node node;
        waiter_begin(&waiter);
        waiter_add(&waiter, &node, latch);
        if (!is_open(latch))
            waiter_sleep(&waiter, FILCH_FOREVER);
        waiter_end(&waiter);
    }
}

CHECK(latch_is_freed_by_its_waiter, 6, 0)
{
    void *latch = pages_allocate(sizeof(bool));
    int signaller = model_start(open_latch, latch);
    model_explore();
    await_latch(latch);
    pages_release(latch, sizeof(bool));
    model_join(signaller);
}

CHECK(latch_has_two_waiters_and_two_signallers, 3, 2000)
{
    static _Atomic(bool) latch;
    int waiter = model_start(await_latch, &latch);
    model_start(open_latch, &latch);
    model_start(open_latch, &latch);
    model_explore();
    await_latch(&latch);
    model_join(waiter);
}

static _Atomic(bool) latches[2];

/* The nodes are freed as soon as the waiter has left, however many were taken. */
CHECK(waiter_on_two_keys_leaves_as_both_are_signalled, 3, 2000)
{
    struct {
        struct waiter waiter;
        struct wait_node nodes[2];
    } *wait = pages_allocate(sizeof *wait);
    int signallers[] = {model_start(open_latch, &latches[0]), model_start(open_latch, &latches[1])};
    waiter_begin(&wait->waiter);
    for (int i = 0; i < 2; i++)
        waiter_add(&wait->waiter, &wait->nodes[i], &latches[i]);
    model_explore();
    waiter_sleep(&wait->waiter, clock_now() + SECOND);
    waiter_end(&wait->waiter);
    pages_release(wait, sizeof *wait);
    model_join(signallers[0]);
    model_join(signallers[1]);
}

/* The waiter that came first, on another key, must not use up the one wake-up. */
CHECK(keys_share_a_bucket, 2, 2000)
{
    static _Atomic(bool) many[1 << (WAIT_BUCKET_BITS + 2)];
    _Atomic(bool) *twin = &many[1];
    while (wait_bucket_of(twin) != wait_bucket_of(many))
        twin++;
    model_start(await_latch, twin);
    int waiter = model_start(await_latch, many);
    model_explore();
    model_yield();
    atomic_store_explicit(many, true, memory_order_release);
    fence_full();
    wake_one(many);
    model_join(waiter);
}

static _Atomic(unsigned) tokens;

static bool take_token(void)
{
    unsigned seen = atomic_load_explicit(&tokens, memory_order_relaxed);
    while (seen && !atomic_compare_exchange_strong_explicit(
                       &tokens, &seen, seen - 1, memory_order_relaxed, memory_order_relaxed))
        continue;
    return seen != 0;
}

static void await_token(void *unused)
{
    (void)unused;
    for (bool has_token = false; !has_token;) {
        struct waiter waiter;
        struct wait_node node;
        waiter_begin(&waiter);
        waiter_add(&waiter, &node, &tokens);
        has_token = take_token();
        if (!has_token)
            waiter_sleep(&waiter, FILCH_FOREVER);
        waiter_end(&waiter);
        has_token = has_token || take_token();
    }
    /* Signals that overlap may wake just one waiter, who must then pass them on. */
    fence_full();
    if (atomic_load_explicit(&tokens, memory_order_relaxed))
        wake_one(&tokens);
}

static void give_token(void *unused)
{
    (void)unused;
    atomic_fetch_add_explicit(&tokens, 1, memory_order_relaxed);
    fence_full();
    wake_one(&tokens);
}

/* Two of the signals may find the lock held by the third. */
CHECK(each_of_three_signals_wakes_a_waiter, 2, 2000)
{
    int waiters[3];
    for (int i = 0; i < 3; i++)
        waiters[i] = model_start(await_token, nullptr);
    model_settle();
    model_explore();
    model_start(give_token, nullptr);
    model_start(give_token, nullptr);
    give_token(nullptr);
    for (int i = 0; i < 3; i++)
        model_join(waiters[i]);
}

CHECK(signaller_passes_a_frozen_waiter, 2, 1000)
{
    int sleeper = model_start(await_latch, &latches[0]);
    model_settle();
    int waiter = start_victim(await_latch, &latches[0]);
    open_latch(&latches[0]);
    thaw_and_join(waiter);
    model_join(sleeper);
}
