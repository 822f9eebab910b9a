#include "ledger.h"

#include <string.h>

#include "acts.h"
#include "delays.h"

enum { MOST_TICKETS = 1 << 15, FILLING = 0x5A };

static struct ticket tickets[MOST_TICKETS];
static tally issued;

struct scope scope_split(struct scope *parent, unsigned pool)
{
    dice *d = &parent->dice;
    int share =
        --parent->fuel > 0 && one_in(d, 2) ? (int)below(d, (unsigned)parent->fuel / 3 + 1) : 0;
    parent->fuel -= share;
    return (struct scope){.dice = {roll(d)},
                          .fuel = share,
                          .pool = pool,
                          .is_in_task = true,
                          .may_be_cancelled = parent->may_be_cancelled};
}

unsigned scope_pick_pool(struct scope *scope)
{
    unsigned later = below(&scope->dice, this_round.pool_count - scope->pool);
    return scope->pool + (!scope->is_in_task || one_in(&scope->dice, 4) ? later : 0);
}

filch_pool *scope_name_pool(struct scope *scope, unsigned pool)
{
    bool is_implied = scope->is_in_task && pool == scope->pool;
    return one_in(&scope->dice, 2) && is_implied ? nullptr : this_round.pools[pool];
}

struct ticket *ticket_issue(struct scope *scope, unsigned pool)
{
    long index = tally_add(&issued, 1);
    CHECK(index < MOST_TICKETS);
    struct ticket *ticket = &tickets[index];
    *ticket = (struct ticket){.self = ticket, .scope = scope_split(scope, pool)};
    return ticket;
}

static struct ticket *unwrap(const void *arg)
{
    struct ticket *ticket = *(struct ticket *const *)arg;
    CHECK(ticket >= tickets && ticket < tickets + tally_get(&issued));
    for (size_t i = sizeof ticket; i < ticket->arg_size; i++)
        CHECK(((const unsigned char *)arg)[i] == FILLING);
    return ticket;
}

void ticket_run(void *arg)
{
    struct ticket *ticket = unwrap(arg);
    CHECK(tally_add(&ticket->runs, 1) == 0 && tally_get(&ticket->dones) == 0);
    CHECK(!ticket->not_before || now_ns() >= ticket->not_before);
    CHECK(ticket->scope.may_be_cancelled || !filch_cancelled());
    if (ticket->also)
        ticket->also(ticket);
    else
        perform_acts(&ticket->scope);
    CHECK(!tally_get(&this_round.has_ended[ticket->scope.pool]));
    ticket->wrote_in_task = true;
}

void *ticket_run_async(void *arg)
{
    ticket_run(arg);
    return unwrap(arg);
}

static void note_done(void *arg, int status)
{
    struct ticket *ticket = unwrap(arg);
    CHECK(tally_add(&ticket->dones, 1) == 0 && tally_get(&ticket->drops) == 0);
    CHECK(status == (ticket->wrote_in_task ? 0 : -ECANCELED));
    ticket->wrote_in_done = true;
}

static void note_drop(void *copy)
{
    CHECK(tally_add(&unwrap(copy)->drops, 1) == 0);
}

static void copy_parcel(void *copy, void *arg)
{
    memcpy(copy, arg, unwrap(arg)->arg_size);
}

void *ticket_add_options(struct ticket *ticket, filch_task_options *options, struct parcel *parcel)
{
    dice *d = &ticket->scope.dice;
    options->priority =
        one_in(d, 2) ? FILCH_PRIORITY_NORMAL : (filch_priority)((int)below(d, 3) - 1);
    options->name = one_in(d, 4) ? "ticket" : nullptr;
    options->no_wait = one_in(d, 8);
    options->wait_ns = one_in(d, 8) ? brief_timeout(d) : 0;
    ticket->has_done = one_in(d, 2);
    options->done = ticket->has_done ? note_done : nullptr;
    if (!one_in(d, 3))
        return ticket;

    options->arg_size = ticket->arg_size = sizeof ticket + below(d, sizeof parcel->filling);
    options->arg_copy = one_in(d, 2) ? copy_parcel : nullptr;
    ticket->has_drop = one_in(d, 2);
    options->arg_drop = ticket->has_drop ? note_drop : nullptr;
    parcel->ticket = ticket;
    memset(parcel->filling, FILLING, sizeof parcel->filling);
    return parcel;
}

void ticket_add_delay(struct ticket *ticket, int64_t *delay_ns)
{
    *delay_ns = brief_timeout(&ticket->scope.dice);
    ticket->not_before = now_ns() + *delay_ns;
}

bool granted_at(int error, const char *file, int line)
{
    const struct plan *plan = &this_round.plan;
    if (error && !(error == -ENOMEM && plan->runs_short) &&
        !(error == -ESHUTDOWN && plan->ending != ENDS_QUIETLY))
        fail("%s:%d: unexpected error %d (%s)", file, line, error, filch_strerror(error));
    return !error;
}

bool is_for_lack_of_room(int error, const filch_task_options *options)
{
    return options->no_wait ? error == -EAGAIN : options->wait_ns && error == -ETIMEDOUT;
}

bool ticket_submitted(struct ticket *ticket, int error, const filch_task_options *options)
{
    bool is_full = options && this_round.plan.configs[ticket->scope.pool].queue_limit &&
                   is_for_lack_of_room(error, options);
    return ticket->is_accepted = !is_full && GRANTED(error);
}

bool ticket_check_ended(const struct ticket *ticket)
{
    CHECK(ticket->wrote_in_task == tally_get(&ticket->runs));
    CHECK(ticket->wrote_in_done == (ticket->is_accepted && ticket->has_done));
    if (!ticket->is_accepted)
        CHECK(!ticket->wrote_in_task);
    else if (!ticket->scope.may_be_cancelled)
        CHECK(ticket->wrote_in_task);
    return ticket->wrote_in_task;
}

void ledger_audit(struct totals *totals)
{
    for (const struct ticket *ticket = tickets; ticket < tickets + tally_get(&issued); ticket++) {
        bool ran = ticket_check_ended(ticket);
        totals->tasks += ran;
        totals->cancelled += !ran && ticket->is_accepted;
    }
}

void ledger_close(void)
{
    struct ticket *end = tickets + tally_get(&issued);
    for (struct ticket *ticket = tickets; ticket < end; ticket++) {
        CHECK(filch_future_ready(ticket->keepsake));
        filch_future_release(ticket->keepsake);
    }
    for (struct ticket *ticket = tickets; ticket < end; ticket++) {
        ticket_check_ended(ticket);
        CHECK(tally_get(&ticket->drops) == (ticket->is_accepted && ticket->has_drop));
    }
    tally_set(&issued, 0);
}
