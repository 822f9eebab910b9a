/* Thieves prefer victims that share their cache, on machines made up here. */
#include "bare.h"
#include "platform/topology.h"
#include "scheduler/victim.h"
#include "support/tree.h"

#include <stdlib.h>

enum { CPUS = 8 };

typedef struct {
    const char *last_cache[CPUS]; /* each CPU's shared_cpu_list */
    unsigned leaders[CPUS];
} machine;

static const machine machines[] = {
    /* Two sockets. */
    {{"0-3\n", "0-3\n", "0-3\n", "0-3\n", "4-7\n", "4-7\n", "4-7\n", "4-7\n"},
     {0, 0, 0, 0, 4, 4, 4, 4}},
    /* Two complexes, with the sibling threads numbered last. */
    {{"0-1,4-5\n", "0-1,4-5\n", "2-3,6-7\n", "2-3,6-7\n", "0-1,4-5\n", "0-1,4-5\n", "2-3,6-7\n",
      "2-3,6-7\n"},
     {0, 0, 2, 2, 0, 0, 2, 2}},
    /* Sockets that alternate. */
    {{"0,2,4,6", "1,3,5,7", "0,2,4,6", "1,3,5,7", "0,2,4,6", "1,3,5,7", "0,2,4,6", "1,3,5,7"},
     {0, 1, 0, 1, 0, 1, 0, 1}},
    /* Files that are missing or make no sense. */
    {{nullptr, "", "\n", "unknown\n", "-1\n"}, {}},
};

static struct scheduler scheduler;
static struct worker *workers[CPUS];

static void describe_cache(const char *root, unsigned cpu, unsigned index, const char *level,
                           const char *shared)
{
    char name[128];
    snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%u/cache/index%u/level", cpu, index);
    tree_write(root, name, level);
    snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%u/cache/index%u/shared_cpu_list", cpu,
             index);
    tree_write(root, name, shared);
}

/* One worker on each CPU, none with a thread. */
static void place_workers(const machine *self)
{
    char root[] = "topology-XXXXXX";
    REQUIRE(mkdtemp(root));
    bare_init(&scheduler, CPUS);
    for (unsigned cpu = 0; cpu < CPUS; cpu++) {
        char own[16];
        snprintf(own, sizeof own, "%u\n", cpu);
        describe_cache(root, cpu, 0, "1\n", own);
        describe_cache(root, cpu, 1, "3\n", self->last_cache[cpu]);
        describe_cache(root, cpu, 2, "2\n", own);
        workers[cpu] = bare_worker(&scheduler);
        workers[cpu]->cache = topology_cache_leader(root, cpu);
        REQUIRE_EQ(workers[cpu]->cache, self->leaders[cpu]);
    }
    tree_remove(root);
}

static void give_task(unsigned cpu)
{
    REQUIRE(deque_push(&workers[cpu]->deque, &scheduler.blocks, entry_of_function(free, nullptr)));
    notify_queued(&scheduler, workers[cpu]->producer);
}

TEST_EACH(near_victims_are_robbed_before_distant_ones, i, COUNT_OF(machines) * CPUS)
{
    const machine *self = &machines[i / CPUS];
    unsigned thief = (unsigned)i % CPUS, near = 0;
    place_workers(self);
    for (unsigned cpu = 0; cpu < CPUS; cpu++) {
        if (cpu != thief)
            give_task(cpu);
        near += cpu != thief && self->leaders[cpu] == self->leaders[thief];
    }

    for (unsigned robbed = 0; robbed < CPUS - 1; robbed++) {
        struct worker *victim = victim_choose(workers[thief], REACH_ALL);
        struct entry task;
        REQUIRE(victim && deque_pop(&victim->deque, &task));
        REQUIRE_EQ(self->leaders[worker_index(victim)] == self->leaders[thief], robbed < near);
    }
    REQUIRE(!victim_choose(workers[thief], REACH_ALL));
}

TEST_EACH(a_thief_in_a_crowd_starts_near_and_comes_to_everyone, far_cpu, CPUS / 2)
{
    unsigned distant = CPUS / 2 + (unsigned)far_cpu;
    struct entry task;
    place_workers(&machines[0]);
    /* Listed and empty, so that one look cannot take in all. */
    for (int i = 0; i < 4 * PROBES_PER_LOOK; i++) {
        struct worker *idle = bare_worker(&scheduler);
        idle->cache = CPUS;
        notify_queued(&scheduler, idle->producer);
    }
    give_task(distant);
    give_task(1);
    for (int i = 0; i < 20; i++)
        REQUIRE(victim_choose(workers[0], REACH_NEAR) == workers[1]);

    REQUIRE(deque_pop(&workers[1]->deque, &task));
    int found = 0;
    for (int i = 0; i < 5; i++)
        found += victim_choose(workers[0], REACH_FEW) == workers[distant];
    REQUIRE(found >= 1 && found < 5);
}

TEST(last_victim_comes_first_among_equals)
{
    place_workers(&machines[0]);
    for (unsigned cpu = 1; cpu < CPUS; cpu++)
        give_task(cpu);
    workers[0]->local.searcher.victim = workers[3];
    REQUIRE(victim_choose(workers[0], REACH_ALL) == workers[3]);
}
