/* Shares hand each unit of each loop to one thread, however late a helper is. */
#include "queue/shares.h"

#include <limits.h>

#include "frozen.h"

enum { SEATS = 3, MOST_LOOPS = 8, UNITS = 4 };

static struct seat seats[SEATS];
static struct shares shares;

/* Plain, as a job is: the owner overwrites it as soon as a loop is over. */
static unsigned *job;
static unsigned runs[MOST_LOOPS][UNITS], loops;
static unsigned sittings[SEATS]; /* plain too, as what a body keeps for its seat is */

static void run(struct unit_range piece)
{
    REQUIRE(piece.lo < piece.hi && piece.hi <= UNITS);
    for (uint32_t unit = piece.lo; unit < piece.hi; unit++)
        REQUIRE(job[unit]++ == 0);
}

static uint32_t run_share(edition loop, unsigned share)
{
    uint32_t units = 0;
    struct bite bite = {1, 1, share % 2};
    for (struct unit_range piece; share_take(&shares, loop, share, &bite, &piece); units++)
        run(piece);
    return units;
}

static uint32_t steal_and_run(edition loop, unsigned victim, unsigned seat)
{
    struct unit_range piece;
    if (share_steal(&shares, loop, victim, seat, UNITS / 2, &piece) == THEFT_NONE)
        return 0;
    run(piece);
    return 1 + run_share(loop, seat);
}

static void count(unsigned seat, uint32_t units)
{
    if (units)
        shares_count(&shares, seat, units, UINT32_MAX);
}

static void help(void *number)
{
    unsigned seat = (unsigned)(uintptr_t)number;
    if (!seat_take(&seats[seat]))
        return;
    sittings[seat]++;
    edition loop = shares_edition(&shares);
    count(seat, run_share(loop, seat));
    count(seat, steal_and_run(loop, 0, seat));
    seat_leave(&seats[seat]);
}

static void help_without_a_seat(void *share)
{
    count(UINT_MAX, run_share(shares_edition(&shares), (unsigned)(uintptr_t)share));
}

static edition open_loop(uint32_t units, unsigned count)
{
    job = runs[loops++];
    return shares_open(&shares, units, count, 0, 0);
}

static void run_all_that_is_left(edition loop)
{
    shares_count_own(&shares, run_share(loop, 0));
    for (unsigned victim = 1; victim < SEATS; victim++)
        while (share_has_units(&shares, loop, victim))
            shares_count_own(&shares, steal_and_run(loop, victim, 0));
}

static void finish(edition loop)
{
    for (run_all_that_is_left(loop); !shares_are_finished(&shares); run_all_that_is_left(loop))
        cpu_relax();
    for (uint32_t unit = 0; unit < UNITS; unit++)
        REQUIRE(job[unit] == (unit < edition_units(loop)));
}

static void open_shares(void)
{
    shares.seats = seats;
    shares.seat_count = SEATS;
}

CHECK(two_helpers_and_the_owner_run_each_unit_once, 2, 5000)
{
    open_shares();
    edition loop = open_loop(UNITS, 1 + model_any(SEATS));
    int helpers[] = {model_start(help, (void *)1), model_start(help, (void *)2)};
    model_explore();
    finish(loop);
    model_join(helpers[0]);
    model_join(helpers[1]);
}

CHECK(helpers_contend_for_a_seat_or_do_without, 2, 5000)
{
    open_shares();
    edition loop = open_loop(UNITS, 2);
    int helpers[] = {model_start(help, (void *)1),
                     model_start(model_any(2) ? help : help_without_a_seat, (void *)1)};
    model_explore();
    finish(loop);
    model_join(helpers[0]);
    model_join(helpers[1]);
}

/* The loops that come first move the retiring of tags to each place among the others. */
CHECK(late_helper_takes_nothing_from_a_later_loop, 3, 5000)
{
    open_shares();
    for (unsigned earlier = model_any(SHARE_TAGS / 2); earlier > 0; earlier--)
        finish(open_loop(1, 1));
    int helper = model_start(help, (void *)1);
    model_explore();
    finish(open_loop(2, 2));
    finish(open_loop(3, 1 + model_any(2)));
    model_join(helper);
}

CHECK(share_out_of_use_does_not_meet_its_old_tag, 0, 0)
{
    open_shares();
    for (int i = 0; i <= SHARE_TAGS; i++) {
        loops = 0;
        memset(runs, 0, sizeof runs);
        finish(open_loop(2, i % SHARE_TAGS ? 1 : 2));
    }
}

CHECK(owner_runs_all_that_a_frozen_helper_does_not_hold, 1, 1000)
{
    open_shares();
    edition loop = open_loop(UNITS, 2);
    int helper = start_victim(help, (void *)1);
    run_all_that_is_left(loop);
    model_thaw();
    finish(loop);
    model_join(helper);
}
