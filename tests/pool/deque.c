/* The deque alone. In a pool, thieves back off too soon to meet the owner this often. */
#include "queue/deque.h"
#include "support/records.h"
#include "support/waiting.h"

static struct blocks blocks;
static struct deque deque;
static atomic_bool stop;
static atomic_long stolen;

static void *steal_until_stopped(void *unused)
{
    while (!atomic_load_explicit(&stop, memory_order_relaxed)) {
        struct entry task;
        unsigned section = read_section_begin();
        enum steal outcome = deque_steal(&deque, &task);
        read_section_end(section);
        if (outcome == STEAL_TAKEN) {
            ledger_mark(task.arg);
            stolen++;
        }
    }
    return unused;
}

enum { TASKS = 60000 };

/* Returns how many tasks the owner got back. */
static long push_and_pop_in_bursts(int *ledger, int burst)
{
    long popped = 0;
    for (int next = 0; next < TASKS;) {
        for (int i = 0; i < burst; i++)
            REQUIRE(deque_push(&deque, &blocks, entry_of_function(ledger_mark, &ledger[next++])));
        for (volatile int linger = next / burst % 64; linger > 0; linger--)
            continue;
        for (struct entry task; deque_pop(&deque, &task); popped++)
            ledger_mark(task.arg);
        deque_shrink(&deque, &blocks);
    }
    return popped;
}

TEST(each_task_goes_to_the_owner_or_to_one_thief)
{
    static const int bursts[] = {1, 2, 3, 5, TASKS / 10};
    static struct parker manager;
    blocks_init(&blocks, &(filch_allocator){}, &manager);
    pthread_t thief = spawn_thread(steal_until_stopped, nullptr);
    long popped = 0;
    REPEAT_FOR (SECOND / 2, round) {
        int *ledger = ledger_open(TASKS);
        popped += push_and_pop_in_bursts(ledger, bursts[(size_t)round % COUNT_OF(bursts)]);
        SPIN_UNTIL(popped + stolen >= (round + 1L) * TASKS);
        ledger_close(ledger, TASKS);
        blocks_recycle(&blocks, blocks_collect(&blocks) && await_grace_period());
    }
    stop = true;
    join_thread(thief);
    deque_destroy(&deque, &blocks);
    blocks_destroy(&blocks);
}
