/* Choosing acts, and the simplest of them. */
#include "acts.h"

#include "delays.h"

static const struct {
    void (*perform)(struct scope *scope);
    unsigned rarity;
} acts[] = {
    {act_submit, 1},
    {act_submit_with, 1},
    {act_flood, 3},
    {act_group, 1},
    {act_group_that_ends_itself, 4},
    {act_request, 2},
    {act_futures, 1},
    {act_chain, 8},
    {act_window, 6},
    {act_wait_under_lock, 6},
    {act_timed_parents, 8},
    {act_timer, 3},
    {act_periodic_timer, 6},
    {act_join, 1},
    {act_typed_forks, 2},
    {act_rendezvous, 1},
    {act_loop, 2},
    {act_reduce, 3},
    {act_sort, 8},
    {act_graph, 3},
    {act_pipeline, 3},
    {act_block, 3},
    {act_pause, 8},
    {act_resize, 6},
    {act_observe, 4},
    {act_dump, 8},
    {act_trace, 1},
};

/* A round leaves out some of the acts, so that the rest meet more often, and so that one act's
 * wake-ups do not always cover for another's. */
static bool is_in_round(size_t act)
{
    return scramble(this_round.plan.seed * COUNT_OF(acts) + act) % 3 != 0;
}

void perform_acts(struct scope *scope)
{
    while (scope->fuel > 0) {
        size_t act = below(&scope->dice, COUNT_OF(acts));
        if (!one_in(&scope->dice, acts[act].rarity))
            continue;
        scope->fuel--;
        if (is_in_round(act))
            acts[act].perform(scope);
    }
}

void perform_every_act(struct scope *scope)
{
    int fuel = scope->fuel;
    for (size_t act = 0; act < COUNT_OF(acts); act++) {
        scope->fuel = fuel;
        acts[act].perform(scope);
    }
}

int64_t brief_timeout(dice *d)
{
    return (int64_t)(magnitude(d, 9) - 1) * MICROSECONDS;
}

struct scope scope_for_run(struct scope *parent, unsigned pool)
{
    struct scope scope = scope_split(parent, pool);
    scope.is_in_task = this_round.plan.ending == ENDS_QUIETLY && !this_round.plan.runs_short;
    return scope;
}

void act_submit(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    struct ticket *ticket = ticket_issue(scope, pool);
    ticket_submitted(ticket, filch_submit(scope_name_pool(scope, pool), ticket_run, ticket),
                     nullptr);
}

void act_submit_with(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    struct ticket *ticket = ticket_issue(scope, pool);
    filch_task_options options = {};
    struct parcel parcel;
    void *arg = ticket_add_options(ticket, &options, &parcel);
    if (one_in(&scope->dice, 6))
        ticket_add_delay(ticket, &options.delay_ns);
    ticket_submitted(ticket,
                     filch_submit_with(scope_name_pool(scope, pool), ticket_run, arg, &options),
                     &options);
}

void act_block(struct scope *scope)
{
    unsigned regions = below(&scope->dice, 3);
    for (unsigned i = 0; i < regions; i++)
        filch_blocking_begin();
    if (one_in(&scope->dice, 4))
        act_submit(scope);
    sleep_ns(brief_timeout(&scope->dice) * (one_in(&scope->dice, 8) ? 8 : 1));
    for (unsigned i = 0; i < regions; i++)
        filch_blocking_end();
}

void act_pause(struct scope *scope)
{
    filch_pool *pool = scope_name_pool(scope, scope_pick_pool(scope));
    GRANTED(filch_pool_pause(pool));
    delay(&scope->dice);
    GRANTED(filch_pool_resume(pool));
}

void act_resize(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    unsigned planned = this_round.plan.configs[pool].max_workers;
    unsigned most = planned ? 1 + below(&scope->dice, planned) : 0;
    /* A rendezvous counts on two workers in a pool that was planned with more than three. */
    most += planned > 3 && most == 1;
    unsigned least = below(&scope->dice, 1 + (most ? most : 4));
    GRANTED(filch_pool_resize(scope_name_pool(scope, pool), least, most));
}
