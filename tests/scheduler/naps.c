/* What a worker that naps finds when it comes back, since nobody wakes it. */
#include "bare.h"

TEST(work_left_for_a_napper_has_the_signal_mask_of_now)
{
    static struct scheduler scheduler;
    bare_init(&scheduler, 2);
    scheduler.options.inherits_signal_mask = false;
    struct worker *owner = bare_worker(&scheduler);
    bitset_add(&scheduler.listed, owner->producer->index);
    bool is_napping = true, must_look;
    idle_resize(&scheduler.idle, 2, 1);
    REQUIRE(idle_recruit(&scheduler.idle));
    idle_park(&scheduler.idle, &is_napping, &must_look);
    idle_take_permit(&scheduler.idle);

    owner->producer->signals = ~signals_blocked();
    notify_forks(owner);
    REQUIRE(is_napping && idle_end_nap(&scheduler.idle));
    REQUIRE(owner->producer->signals == signals_blocked());
}
