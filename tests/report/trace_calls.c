/* Starting and stopping. test_traces.py looks at what is written. */
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *path_of(int file)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

static void require_healthy(filch_pool *pool)
{
    atomic_int runs = 0;
    submit_many(pool, increment, &runs, 5000);
    settle(pool);
    REQUIRE_EQ(runs, 5000);
}

TEST(unwritable_file_is_an_error_and_the_pool_goes_on)
{
    filch_pool *pool = fixed_pool(2);
    REQUIRE_EQ(filch_trace_start(nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_trace_start("/proc/self/no/such.json", nullptr), -ENOENT);
    REQUIRE_EQ(filch_trace_start(".", nullptr), -EISDIR);
    REQUIRE_EQ(filch_trace_start("/dev/full", nullptr), -ENOSPC);
    REQUIRE_EQ(filch_trace_stop(), -EALREADY);
    require_healthy(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(failure_to_write_later_is_the_error_of_stop_and_raises_no_signal)
{
    int ends[2];
    REQUIRE_OK(pipe(ends));
    signal(SIGPIPE, SIG_DFL);
    REQUIRE_OK(filch_trace_start(path_of(ends[1]), nullptr));
    close(ends[0]);
    filch_pool *pool = fixed_pool(2);
    require_healthy(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(filch_trace_stop(), -EPIPE);

    pool = fixed_pool(2);
    REQUIRE_OK(filch_trace_start(path_of(memfd_create("trace", 0)), nullptr));
    REQUIRE_OK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}));
    require_healthy(pool);
    REQUIRE_EQ(filch_trace_stop(), -EFBIG);
    require_healthy(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void start_on_parents_file(void *file)
{
    REQUIRE_EQ(filch_trace_stop(), -EALREADY);
    REQUIRE_EQ(filch_trace_start(path_of(AS_INT(file)), nullptr), -EBUSY);
}

TEST(second_trace_is_refused_and_empties_no_file)
{
    int file = memfd_create("trace", 0), other = memfd_create("other", 0);
    REQUIRE_EQ(write(other, "kept", 4), 4);
    REQUIRE_OK((filch_trace_start)(path_of(file), nullptr));
    off_t size = lseek(file, 0, SEEK_END);
    REQUIRE_EQ(filch_trace_start(path_of(other), nullptr), -EBUSY);
    require_child_succeeds(start_on_parents_file, AS_POINTER(file));
    REQUIRE_EQ(lseek(other, 0, SEEK_END), 4);
    REQUIRE_EQ(lseek(file, 0, SEEK_END), size);
    REQUIRE_OK(filch_trace_stop());
}

TEST(memory_stays_within_the_buffer)
{
    filch_pool *pool = POOL(.max_workers = 1, .queue_limit = 1000);
    require_healthy(pool);
    REQUIRE_OK(filch_trace_start("/dev/null", &(filch_trace_options){.buffer_size = 1 << 20}));
    long before = resident_bytes();
    submit_many(pool, do_nothing, nullptr, SCALED(400000));
    settle(pool);
    if (!UNDER_SANITIZER)
        REQUIRE_LE(resident_bytes() - before, 8 << 20);
    REQUIRE_OK(filch_trace_stop());
    REQUIRE_OK(filch_pool_destroy(pool));
}
