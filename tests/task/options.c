/* Task options: `done`, copied arguments, and what is refused. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    pthread_t runner;
    int steps;
} trace;

static void note_runner(void *arg)
{
    trace *self = arg;
    self->runner = pthread_self();
    self->steps++;
}

static void finish_slowly(void *arg, int status)
{
    trace *self = arg;
    REQUIRE_OK(status);
    REQUIRE(self->steps == 1 && pthread_equal(self->runner, pthread_self()));
    sleep_ns(5 * MILLISECOND);
    self->steps++;
}

static void *note_runner_async(void *arg)
{
    note_runner(arg);
    return nullptr;
}

TEST(done_follows_the_task_on_its_thread_and_every_wait_covers_it)
{
    trace traces[3] = {};
    filch_group *group;
    filch_future *future;
    filch_pool *pool = POOL(0);
    filch_task_options options = {.done = finish_slowly, .name = "traced"};

    REQUIRE_OK(filch_submit_with(pool, note_runner, &traces[0], &options));
    settle(pool);
    REQUIRE_EQ(traces[0].steps, 2);

    REQUIRE_OK(filch_async_with(pool, &future, note_runner_async, &traces[1], &options));
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
    REQUIRE_EQ(traces[1].steps, 2);
    filch_future_release(future);

    REQUIRE_OK(filch_group_create(pool, &group));
    options.group = group;
    REQUIRE_OK(filch_submit_with(nullptr, note_runner, &traces[2], &options));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_EQ(traces[2].steps, 2);
    filch_group_destroy(group);
    settle(pool);
    REQUIRE_EQ(stats_of(pool).tasks_run, 3);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static const size_t sizes[] = {1,    8, 17, 64, FILCH_INLINE_ARG_SIZE, FILCH_INLINE_ARG_SIZE + 1,
                               70000};
static size_t copied_size;
static atomic_int copies_checked;

static void check_and_change_copy(void *copy)
{
    unsigned char *bytes = copy;
    REQUIRE_EQ((uintptr_t)copy % alignof(max_align_t), 0);
    for (size_t i = 0; i < copied_size; i++)
        REQUIRE_EQ(bytes[i]++, (unsigned char)(i * 7));
}

static void check_changed_copy(void *copy, int status)
{
    REQUIRE_OK(status);
    for (size_t i = 0; i < copied_size; i++)
        REQUIRE_EQ(((unsigned char *)copy)[i], (unsigned char)(i * 7 + 1));
    copies_checked++;
}

static void submit_copies(void *pool)
{
    unsigned char *original = malloc(copied_size);
    REQUIRE(original);
    for (size_t i = 0; i < copied_size; i++)
        original[i] = (unsigned char)(i * 7);
    for (int i = 0; i < 20; i++)
        REQUIRE_OK(filch_submit_with(
            pool, check_and_change_copy, original,
            &(filch_task_options){.arg_size = copied_size, .done = check_changed_copy}));
    free(original);
}

TEST_EACH(task_and_done_share_a_private_aligned_copy, i, COUNT_OF(sizes))
{
    copied_size = sizes[i];
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_copies(pool);
    REQUIRE_OK(filch_submit(pool, submit_copies, pool));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(copies_checked, 40);
}

TEST(small_copies_need_no_allocation_of_their_own)
{
    test_heap heap = {};
    char arg[FILCH_INLINE_ARG_SIZE] = {};
    filch_pool *pool = POOL(.allocator = heap_allocator(&heap));
    REQUIRE_OK(filch_pool_pause(pool));
    for (int i = 0; i < 10000; i++)
        REQUIRE_OK(filch_submit_with(pool, do_nothing, arg,
                                     &(filch_task_options){.arg_size = sizeof arg}));
    REQUIRE_LE(heap.requests, 10000 / 10);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

static atomic_int copies_made;
static atomic_int copies_dropped;

static void copy_doubled(void *copy, void *arg)
{
    *(int *)copy = 2 * *(int *)arg;
    copies_made++;
}

static void drop_copy(void *copy)
{
    REQUIRE_EQ(*(int *)copy, 42);
    *(int *)copy = 0;
    copies_dropped++;
}

static const filch_task_options managed = {
    .arg_size = sizeof(int), .arg_copy = copy_doubled, .arg_drop = drop_copy, .no_wait = true};

TEST_EACH(copy_is_made_only_on_success_and_dropped_once, discard, 2)
{
    int arg = 21;
    filch_pool *pool = POOL(.queue_limit = 1);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_submit_with(pool, do_nothing, &arg, &managed));
    REQUIRE_EQ(filch_submit_with(pool, do_nothing, &arg, &managed), -EAGAIN);
    REQUIRE_OK(filch_pool_shutdown(pool, discard ? FILCH_DISCARD : FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE_EQ(filch_submit_with(pool, do_nothing, &arg, &managed), -ESHUTDOWN);
    REQUIRE_EQ(copies_made, 1);
    REQUIRE_EQ(copies_dropped, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(futures_copy_lasts_until_its_release)
{
    int arg = 21;
    void *result;
    filch_future *future;
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_async_with(pool, &future, identity, &arg, &managed));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_OK(filch_future_get(future, &result, 0));
    REQUIRE_EQ(*(int *)result, 42);
    REQUIRE_EQ(copies_dropped, 0);
    filch_future_release(future);
    REQUIRE_EQ(copies_dropped, 1);
}

TEST(bad_options_are_refused_and_call_nothing)
{
    tally counts = {};
    filch_group *foreign;
    filch_pool *pool = POOL(0);
    filch_pool *other = POOL(0);
    REQUIRE_OK(filch_group_create(other, &foreign));

    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .priority = (filch_priority)2), -EINVAL);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .priority = (filch_priority)-2), -EINVAL);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .delay_ns = -1), -EINVAL);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .wait_ns = -1), -EINVAL);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .group = foreign), -EINVAL);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, nullptr, .arg_size = 4), -EINVAL);
    for (size_t less = 0; less < 512; less += 8) {
        int status = SUBMIT_TALLIED(pool, &counts, .arg_size = SIZE_MAX - less);
        REQUIRE(status == -ENOMEM || status == -EINVAL);
    }

    REQUIRE_OK(filch_group_wait(foreign, 0));
    REQUIRE_OK(filch_pool_wait(pool, 0));
    filch_group_destroy(foreign);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_OK(filch_pool_destroy(other));
    REQUIRE_TALLY(counts, 0, 0);
}
