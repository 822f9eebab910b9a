/* The floor for waking a thread: one thread asleep on a futex, and a mailbox for one task.
 * The next submit must wait until the task before it has started.
 */
#include "bench.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EMPTY, FULL, CLOSED };

typedef struct {
    _Atomic(uint32_t) state;
    bench_fn task;
    void *arg;
    pthread_t thread;
} mailbox;

static void *work(void *handle)
{
    mailbox *box = handle;
    for (;;) {
        /* Pairs with the release in post. */
        uint32_t state = atomic_exchange_explicit(&box->state, EMPTY, memory_order_acquire);
        if (state == CLOSED)
            return nullptr;
        if (state == FULL)
            box->task(box->arg);
        else
            syscall(SYS_futex, &box->state, FUTEX_WAIT_PRIVATE, EMPTY, nullptr);
    }
}

static void post(mailbox *box, uint32_t state)
{
    /* Publishes the argument; pairs with the acquire in work. */
    atomic_store_explicit(&box->state, state, memory_order_release);
    syscall(SYS_futex, &box->state, FUTEX_WAKE_PRIVATE, 1);
}

static void *create(const bench_pool_config *config)
{
    mailbox *box = bench_alloc(1, sizeof *box);
    box->task = config->task;
    BENCH_CHECK(pthread_create(&box->thread, nullptr, work, box));
    return box;
}

static void submit(void *handle, void *arg)
{
    mailbox *box = handle;
    box->arg = arg;
    post(box, FULL);
}

static void destroy(void *handle)
{
    mailbox *box = handle;
    post(box, CLOSED);
    pthread_join(box->thread, nullptr);
    free(box);
}

const bench_pool_ops bench_futex_pool = {create, submit, destroy};
