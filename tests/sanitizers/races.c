/* Programs with a real race, which filch's annotations must not hide from ThreadSanitizer. */
#include <filch.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static filch_pool *pool;
static volatile long contested;
static atomic_int arrivals, writes;

static void await(const atomic_int *counter, int value)
{
    while (atomic_load_explicit(counter, memory_order_relaxed) < value)
        sched_yield();
}

static int add_one(atomic_int *counter)
{
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

/* Two calls meet, so that they are on two threads, and then write in turn. */
static void write_in_turn(void *unused)
{
    (void)unused;
    int turn = add_one(&arrivals);
    await(&arrivals, 2);
    await(&writes, turn);
    contested = turn;
    add_one(&writes);
}

static void *write_and_return(void *unused)
{
    write_in_turn(unused);
    return nullptr;
}

static void write_for_range(void *unused, size_t lo, size_t hi)
{
    (void)lo, (void)hi;
    write_in_turn(unused);
}

static void require_ok(int error)
{
    if (error)
        abort();
}

static void race_tasks(void)
{
    for (int i = 0; i < 2; i++)
        require_ok(filch_submit(pool, write_in_turn, nullptr));
}

static void race_group(void)
{
    filch_group *group;
    require_ok(filch_group_create(pool, &group));
    for (int i = 0; i < 2; i++)
        require_ok(filch_group_submit(group, write_in_turn, nullptr));
    filch_group_destroy(group);
}

static void race_futures(void)
{
    for (int i = 0; i < 2; i++) {
        filch_future *future;
        require_ok(filch_async(pool, &future, write_and_return, nullptr));
        filch_future_release(future);
    }
}

static void join_writers(void *unused)
{
    filch_join(write_in_turn, unused, write_in_turn, unused);
}

static void race_fork(void)
{
    filch_run(pool, join_writers, nullptr);
}

static void race_loop(void)
{
    require_ok(
        filch_for_with(pool, 0, 2, write_for_range, nullptr, &(filch_for_options){.grain = 1}));
}

static void race_submitter(void)
{
    require_ok(filch_submit(pool, write_in_turn, nullptr));
    write_in_turn(nullptr);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } races[] = {{"tasks", race_tasks}, {"group", race_group}, {"futures", race_futures},
                 {"fork", race_fork},   {"loop", race_loop},   {"submitter", race_submitter}};
    for (size_t i = 0; argc == 2 && i < sizeof races / sizeof races[0]; i++) {
        if (strcmp(argv[1], races[i].name) == 0) {
            require_ok(filch_pool_create(&pool, &(filch_config){.parallelism = 2}));
            races[i].run();
            return filch_pool_destroy(pool);
        }
    }
    fputs("usage: races tasks|group|futures|fork|loop|submitter\n", stderr);
    return 2;
}
