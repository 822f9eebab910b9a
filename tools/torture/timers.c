/* Acts on timers. */
#include "acts.h"
#include "delays.h"

void act_timer(struct scope *scope)
{
    dice *d = &scope->dice;
    unsigned pool = scope_pick_pool(scope);
    struct ticket *ticket = ticket_issue(scope, pool);
    bool cancels = one_in(d, 2);
    ticket->scope.may_be_cancelled |= cancels;
    filch_task_options options = {};
    struct parcel parcel;
    void *arg = ticket_add_options(ticket, &options, &parcel);
    int64_t delay_ns;
    ticket_add_delay(ticket, &delay_ns);
    if (cancels && one_in(d, 4))
        delay_ns = FILCH_FOREVER;

    filch_timer *timer;
    int error = filch_timer_start_with(scope_name_pool(scope, pool), &timer, ticket_run, arg,
                                       delay_ns, 0, &options);
    if (!ticket_submitted(ticket, error, nullptr))
        return;
    if (cancels) {
        delay(d);
        error = filch_timer_cancel(timer);
        CHECK(error ? error == -EBUSY || error == -EALREADY : !ticket_check_ended(ticket));
    }
    if (one_in(d, 2)) {
        int status = filch_timer_wait(timer, FILCH_FOREVER);
        CHECK(status == (ticket_check_ended(ticket) ? 0 : -ECANCELED));
    }
    filch_timer_release(timer);
}

/* Its fields are plain, since runs never overlap. */
struct metronome {
    filch_timer *timer;
    int64_t first_due, period;
    unsigned ticks, last_tick, dones;
};

static void tick(void *arg)
{
    struct metronome *metronome = arg;
    CHECK(!metronome->dones && metronome->ticks < metronome->last_tick);
    CHECK(now_ns() >= metronome->first_due + metronome->ticks * metronome->period);
    if (++metronome->ticks == metronome->last_tick)
        CHECK(filch_timer_cancel(metronome->timer) == -EBUSY);
}

static void note_last_tick(void *arg, int status)
{
    CHECK(status == -ECANCELED);
    ((struct metronome *)arg)->dones++;
}

void act_periodic_timer(struct scope *scope)
{
    dice *d = &scope->dice;
    filch_pool *pool = scope_name_pool(scope, scope_pick_pool(scope));
    int64_t delay_ns = brief_timeout(d);
    struct metronome metronome = {.first_due = now_ns() + delay_ns, .period = 1 + brief_timeout(d)};
    metronome.last_tick = magnitude(d, 2);
    if (!GRANTED(filch_timer_start_with(pool, &metronome.timer, tick, &metronome, delay_ns,
                                        metronome.period,
                                        &(filch_task_options){.done = note_last_tick})))
        return;

    bool cancels = one_in(d, 2);
    if (cancels) {
        filch_timer_wait(metronome.timer, brief_timeout(d));
        filch_timer_cancel(metronome.timer);
    }
    CHECK(filch_timer_wait(metronome.timer, FILCH_FOREVER) == -ECANCELED);
    CHECK(metronome.dones == 1);
    CHECK(metronome.ticks == metronome.last_tick || cancels ||
          this_round.plan.ending != ENDS_QUIETLY);
    filch_timer_release(metronome.timer);
}
