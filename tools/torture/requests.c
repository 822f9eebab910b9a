/* The act of a server: a group with a timeout and a bound, which is closed and not waited for. */
#include "acts.h"
#include "delays.h"

static void submit(struct ticket *ticket, filch_group *group, bool is_bounded)
{
    filch_task_options options = {.group = group};
    struct parcel parcel;
    void *arg = ticket_add_options(ticket, &options, &parcel);
    if (one_in(&ticket->scope.dice, 6))
        ticket_add_delay(ticket, &options.delay_ns);
    int error = filch_submit_with(nullptr, ticket_run, arg, &options);
    if (!is_bounded || !is_for_lack_of_room(error, &options))
        ticket_submitted(ticket, error, &options);
}

void act_request(struct scope *scope)
{
    dice *d = &scope->dice;
    unsigned pool = scope_pick_pool(scope);
    filch_group_options options = {.limit = below(d, 3)};
    options.timeout_ns = one_in(d, 2) ? 0 : one_in(d, 4) ? FILCH_FOREVER / 2 : 1 + brief_timeout(d);
    options.queue_limit = below(d, 3);
    bool may_expire = options.timeout_ns > 0 && options.timeout_ns < SECONDS;
    int64_t began = now_ns();
    filch_group *group;
    if (!GRANTED(filch_group_create_with(scope_name_pool(scope, pool), &group, &options)))
        return;

    struct ticket *tickets[MOST_CHILDREN];
    unsigned count = magnitude(d, 3);
    bool disconnects = one_in(d, 5);
    for (unsigned i = 0; i < count; i++) {
        tickets[i] = ticket_issue(scope, pool);
        tickets[i]->scope.may_be_cancelled |= may_expire || disconnects;
        submit(tickets[i], group, options.queue_limit > 0);
    }
    if (disconnects)
        filch_group_cancel(group);

    filch_future *emptied = nullptr;
    if (one_in(d, 3) || !GRANTED(filch_group_close(group, &emptied))) {
        CHECK(filch_group_close(group, nullptr) == 0);
        return;
    }
    int status = filch_future_get(emptied, nullptr, FILCH_FOREVER);
    filch_future_release(emptied);
    for (unsigned i = 0; i < count; i++)
        CHECK(ticket_check_ended(tickets[i]) || !tickets[i]->is_accepted || status);
    if (status == -FILCH_EEXPIRED)
        CHECK(may_expire && now_ns() - began >= options.timeout_ns);
    else
        CHECK(status ? status == -ECANCELED && (disconnects || scope->may_be_cancelled)
                     : !disconnects);
}
