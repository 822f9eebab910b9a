/* What traces and dumps read while a worker runs. */
#include "ledger.h"
#include "scheduler/registry.h"

static struct event_log event_log;

static void write_two_chunks(void *unused)
{
    (void)unused;
    for (uint64_t number = 0; number < 3; number++) {
        if (number == 2)
            event_log.room = 0;
        event_log_append(&event_log, EVENT_QUEUED, &number, 1);
    }
}

static uint64_t collect(uint64_t expected)
{
    struct event_cursor end = event_log_end(&event_log);
    struct event_cursor cursor = event_log_start(&event_log, end);
    for (uint64_t *event; (event = event_log_next(&cursor, end)); expected++)
        REQUIRE(event[1] == expected);
    event_log_discard(&event_log, end);
    return expected;
}

CHECK(event_log_is_collected_while_it_grows, 3, 1000)
{
    event_logs_allow(2);
    int writer = model_start(write_two_chunks, nullptr);
    model_explore();
    uint64_t collected = collect(0);
    model_join(writer);
    REQUIRE(collect(collected) == 3);
}

static void expect_a_name(struct scheduler *scheduler, void *unused)
{
    (void)unused;
    REQUIRE(scheduler->options.name[0]);
}

static void walk_the_registry(void *unused)
{
    registry_walk(expect_a_name, unused);
}

CHECK(pool_comes_and_goes_during_a_dump, 4, 0)
{
    int walker = model_start(walk_the_registry, nullptr);
    model_explore();
    struct scheduler *scheduler = pages_allocate(sizeof *scheduler);
    scheduler->options.name[0] = 'p';
    REQUIRE(registry_add(scheduler) == 0);
    registry_remove(scheduler);
    pages_release(scheduler, sizeof *scheduler);
    model_join(walker);
}
