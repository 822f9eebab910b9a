/* Acts on groups: limits, order, nesting, cancelling and reuse. */
#include "acts.h"
#include "delays.h"

enum { FAILURE = -EPROTO };

struct party {
    filch_group *group;
    unsigned limit;
    tally running;
    long last_in_series; /* plain, since a serial group orders its tasks */
};

static void take_part(struct ticket *ticket)
{
    struct party *party = ticket->context;
    CHECK(tally_add(&party->running, 1) < party->limit || !party->limit);
    if (party->limit == 1 && !ticket->not_before) {
        CHECK(ticket->number > party->last_in_series);
        party->last_in_series = ticket->number;
    }
    if (one_in(&ticket->scope.dice, 8))
        CHECK(filch_group_wait(party->group, FILCH_FOREVER) == -EDEADLK);
    perform_acts(&ticket->scope);
    tally_add(&party->running, -1);
}

static void spoil(struct ticket *ticket)
{
    take_part(ticket);
    filch_group_fail(((struct party *)ticket->context)->group, FAILURE);
    CHECK(filch_cancelled());
}

static void submit(struct scope *scope, struct party *party, struct ticket *ticket)
{
    if (one_in(&scope->dice, 2)) {
        ticket_submitted(ticket, filch_group_submit(party->group, ticket_run, ticket), nullptr);
        return;
    }
    filch_task_options options = {.group = party->group};
    struct parcel parcel;
    void *arg = ticket_add_options(ticket, &options, &parcel);
    if (one_in(&scope->dice, 6))
        ticket_add_delay(ticket, &options.delay_ns);
    int error = one_in(&scope->dice, 3)
                    ? filch_async_with(nullptr, &ticket->keepsake, ticket_run_async, arg, &options)
                    : filch_submit_with(nullptr, ticket_run, arg, &options);
    ticket_submitted(ticket, error, &options);
}

static int await(dice *d, filch_group *group)
{
    int status = one_in(d, 4) ? filch_group_wait(group, brief_timeout(d)) : -ETIMEDOUT;
    return status == -ETIMEDOUT ? filch_group_wait(group, FILCH_FOREVER) : status;
}

static void fill_and_await(struct scope *scope, unsigned pool, struct party *party,
                           filch_group *outer)
{
    dice *d = &scope->dice;
    bool cancels = one_in(d, 5), spoils = one_in(d, 8), cancels_some = one_in(d, 6);
    struct ticket *tickets[MOST_CHILDREN];
    unsigned count = magnitude(d, 3);
    party->last_in_series = -1;
    for (unsigned i = 0; i < count; i++) {
        struct ticket *ticket = tickets[i] = ticket_issue(scope, pool);
        ticket->scope.may_be_cancelled |= cancels || spoils || cancels_some;
        ticket->also = spoils && i == 0 ? spoil : take_part;
        ticket->context = party;
        ticket->number = i;
        submit(scope, party, ticket);
    }
    for (unsigned i = 0; cancels_some && i < count; i++)
        if (one_in(d, 2))
            filch_future_cancel(tickets[i]->keepsake);
    if (cancels) {
        delay(d);
        filch_group_cancel(outer ? outer : party->group);
    }

    int status = await(d, party->group);
    bool was_spoiled = false;
    for (unsigned i = 0; i < count; i++) {
        bool ran = ticket_check_ended(tickets[i]);
        CHECK(ran || !tickets[i]->is_accepted || status || cancels_some);
        was_spoiled |= ran && tickets[i]->also == spoil;
    }
    if (was_spoiled)
        CHECK(status == FAILURE);
    else if (cancels)
        CHECK(status == -ECANCELED);
    else
        CHECK(status == 0 || (status == -ECANCELED && scope->may_be_cancelled));
    CHECK(!status || filch_group_wait(party->group, 0) == status);
}

void act_group(struct scope *scope)
{
    dice *d = &scope->dice;
    unsigned pool = scope_pick_pool(scope);
    filch_pool *handle = scope_name_pool(scope, pool);
    filch_group_options options = {.limit = one_in(d, 3) ? magnitude(d, 2) : 0};
    if (one_in(d, 5))
        GRANTED(filch_group_create(handle, &options.parent));
    else
        options.detached = one_in(d, 5);

    struct party party = {.limit = options.limit};
    if (GRANTED(filch_group_create_with(handle, &party.group, &options))) {
        if (one_in(d, 4)) {
            fill_and_await(scope, pool, &party, nullptr);
            CHECK(filch_group_reset(party.group) == 0);
        }
        fill_and_await(scope, pool, &party, options.parent);
    }
    bool outer_first = one_in(d, 2);
    filch_group_destroy(outer_first ? options.parent : party.group);
    filch_group_destroy(outer_first ? party.group : options.parent);
}

static void fill_and_destroy(struct ticket *first)
{
    filch_group *group = first->context;
    for (unsigned left = magnitude(&first->scope.dice, 2); left > 0; left--) {
        struct ticket *ticket = ticket_issue(&first->scope, first->scope.pool);
        ticket_submitted(ticket, filch_group_submit(group, ticket_run, ticket), nullptr);
    }
    filch_group_destroy(group);
}

void act_group_that_ends_itself(struct scope *scope)
{
    unsigned pool = scope_pick_pool(scope);
    filch_group_options options = {.limit = below(&scope->dice, 3), .detached = true};
    filch_group *group;
    /* A first task that was discarded would leave the group behind. */
    if (this_round.plan.ending == ENDS_DISCARDING ||
        !GRANTED(filch_group_create_with(scope_name_pool(scope, pool), &group, &options)))
        return;
    struct ticket *first = ticket_issue(scope, pool);
    first->also = fill_and_destroy;
    first->context = group;
    if (!ticket_submitted(first, filch_group_submit(group, ticket_run, first), nullptr))
        filch_group_destroy(group);
}
