/* A real cap on address space, from hardly any room to plenty. Sanitizers cannot live under one,
 * and the torture's own threads can start under one only with glibc's help. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tours.h"

#if !UNDER_SANITIZER && defined(__GLIBC__)

enum { STEPS = 14, CLIENT_STACK = 1 << 20 };

static void *do_nothing(void *unused)
{
    return unused;
}

/* glibc keeps the stacks of ended threads, and gives them to the torture's own under the cap. */
static void set_stacks_aside(void)
{
    pthread_attr_t attributes;
    REQUIRE_OK(pthread_attr_init(&attributes));
    REQUIRE_OK(pthread_attr_setstacksize(&attributes, CLIENT_STACK));
    REQUIRE_OK(pthread_setattr_default_np(&attributes));
    pthread_t watchdog = start_own_thread(do_nothing, nullptr);
    pthread_join(start_own_thread(do_nothing, nullptr), nullptr);
    pthread_join(watchdog, nullptr);
}

static rlim_t address_space_in_use(void)
{
    unsigned long pages;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fscanf(file, "%lu", &pages) == 1);
    fclose(file);
    return pages * (rlim_t)getpagesize();
}

TEST_EACH(capped_address_space_gives_errors_or_right_results, variant, STEPS *POOL_SHAPES)
{
    int step = variant / POOL_SHAPES;
    struct plan plan = plan_tour(variant % POOL_SHAPES);
    plan.runs_short = true;
    /* Larger than the clients', so that the pool's threads do not take those. */
    plan.configs[0].stack_size = (size_t)2 * CLIENT_STACK;
    set_stacks_aside();

    rlim_t stacks = plan.configs[0].stack_size * (1 + plan.configs[0].min_workers);
    rlim_t cap = address_space_in_use() + stacks + ((rlim_t)32 << 10 << step);
    REQUIRE_OK(setrlimit(RLIMIT_AS, &(struct rlimit){cap, cap}));
    struct totals totals = play(&plan);
    if (step == STEPS - 1)
        REQUIRE_GE(totals.tasks, 1);
}

#endif
