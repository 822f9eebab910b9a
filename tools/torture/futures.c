/* The act on futures: a random web of tasks, continuations, promises, all-ofs and any-ofs. */
#include "acts.h"
#include "delays.h"

enum { BROKEN = -EPIPE, MOST_INPUTS = 3 };
enum kind { ASYNC, PROMISE, THEN, ALL, ANY, KINDS };

struct node {
    enum kind kind;
    unsigned pool;
    filch_future *future;
    filch_promise *promise;
    struct ticket *ticket;
    bool is_doomed; /* the act will try to cancel it */
    unsigned input_count;
    filch_future *inputs[MOST_INPUTS];
};

static void *continue_ticket(void *arg, void *result, int status)
{
    CHECK(!status || !result);
    const struct ticket *source = (*(struct ticket **)arg)->context;
    if (source)
        CHECK(status ? !source->wrote_in_task : source->wrote_in_task && result == source);
    return ticket_run_async(arg);
}

static void add_task(struct scope *scope, struct node *node, const struct node *source)
{
    node->pool = source ? source->pool : node->pool;
    struct ticket *ticket = node->ticket = ticket_issue(scope, node->pool);
    ticket->scope.may_be_cancelled |=
        node->is_doomed || (source && this_round.plan.ending != ENDS_QUIETLY);
    ticket->context = source ? source->ticket : nullptr;

    filch_pool *pool = scope_name_pool(scope, node->pool);
    filch_task_options options = {};
    struct parcel parcel;
    int error;
    if (one_in(&scope->dice, 2)) {
        error = source ? filch_future_then(source->future, &node->future, continue_ticket, ticket)
                       : filch_async(pool, &node->future, ticket_run_async, ticket);
    } else {
        void *arg = ticket_add_options(ticket, &options, &parcel);
        if (!source && one_in(&scope->dice, 6))
            ticket_add_delay(ticket, &options.delay_ns);
        error = source ? filch_future_then_with(source->future, &node->future, continue_ticket, arg,
                                                &options)
                       : filch_async_with(pool, &node->future, ticket_run_async, arg, &options);
    }
    CHECK(ticket_submitted(ticket, error, &options) == (node->future != nullptr));
}

/* `node` follows the `earlier` ones in an array. False if the pool refused. */
static bool add_node(struct scope *scope, struct node *node, unsigned earlier)
{
    dice *d = &scope->dice;
    *node = (struct node){.kind = below(d, earlier ? KINDS : THEN)};
    node->pool = scope_pick_pool(scope);
    node->is_doomed = one_in(d, 6);
    filch_pool *pool = scope_name_pool(scope, node->pool);
    if (node->kind == ASYNC || node->kind == THEN) {
        add_task(scope, node, node->kind == THEN ? node - 1 - below(d, earlier) : nullptr);
    } else if (node->kind == PROMISE) {
        GRANTED(filch_promise_create(pool, &node->promise, &node->future));
    } else {
        node->input_count = below(d, MOST_INPUTS) + (node->kind == ANY);
        for (unsigned i = 0; i < node->input_count; i++)
            node->inputs[i] = (node - 1 - below(d, earlier))->future;
        GRANTED((node->kind == ALL ? filch_future_all : filch_future_any)(
            pool, &node->future, node->inputs, node->input_count));
    }
    return node->future != nullptr;
}

static void keep_promise(dice *d, filch_promise *promise)
{
    int error = one_in(d, 5)   ? 0
                : one_in(d, 4) ? filch_promise_fail(promise, BROKEN)
                               : filch_promise_fulfil(promise, &this_round);
    CHECK(error == 0 || error == -EALREADY);
    filch_promise_release(promise);
}

static void keep_promise_in_task(struct ticket *ticket)
{
    keep_promise(&ticket->scope.dice, ticket->context);
}

static void cancel(const struct node *node)
{
    int error = filch_future_cancel(node->future);
    CHECK(error == 0 || error == -EBUSY || error == -EALREADY);
    if (error == 0) {
        CHECK(filch_future_get(node->future, nullptr, 0) == -ECANCELED);
        CHECK(!node->ticket || !ticket_check_ended(node->ticket));
    }
}

/* Ends the node's promise, if it has one, and cancels it if it is doomed; these may race. */
static void decide(struct scope *scope, const struct node *node)
{
    filch_future *keeper = nullptr;
    if (node->promise && one_in(&scope->dice, 2)) {
        unsigned pool = scope_pick_pool(scope);
        struct ticket *ticket = ticket_issue(scope, pool);
        ticket->also = keep_promise_in_task;
        ticket->context = node->promise;
        ticket_submitted(ticket,
                         filch_async(this_round.pools[pool], &keeper, ticket_run_async, ticket),
                         nullptr);
    }
    if (node->is_doomed)
        cancel(node);
    if (node->promise && (!keeper || filch_future_get(keeper, nullptr, FILCH_FOREVER) != 0))
        keep_promise(&scope->dice, node->promise);
    filch_future_release(keeper);
}

static void check_all_of(const struct node *node, int status)
{
    int first_failure = 0;
    for (unsigned i = 0; i < node->input_count; i++) {
        CHECK(filch_future_ready(node->inputs[i]));
        if (!first_failure)
            first_failure = filch_future_get(node->inputs[i], nullptr, 0);
    }
    CHECK(status == first_failure);
}

static void await(dice *d, const struct node *node)
{
    void *result;
    int status =
        one_in(d, 5) ? filch_future_get(node->future, &result, brief_timeout(d)) : -ETIMEDOUT;
    if (status == -ETIMEDOUT)
        status = filch_future_get(node->future, &result, FILCH_FOREVER);

    if (node->ticket)
        CHECK(ticket_check_ended(node->ticket) ? !status && result == node->ticket
                                               : status == -ECANCELED);
    else if (node->is_doomed && status == -ECANCELED)
        CHECK(!result);
    else if (node->kind == PROMISE)
        CHECK(status ? status == BROKEN || status == -ECANCELED : result == &this_round);
    else if (node->kind == ALL)
        check_all_of(node, status);
    else
        CHECK(!status && (uintptr_t)result < node->input_count &&
              filch_future_ready(node->inputs[(uintptr_t)result]));
}

void act_futures(struct scope *scope)
{
    dice *d = &scope->dice;
    struct node nodes[MOST_CHILDREN];
    unsigned count = 0;
    for (unsigned wanted = magnitude(d, 3);
         count < wanted && add_node(scope, &nodes[count], count);)
        count++;
    if (one_in(d, 8))
        delay(d);
    for (unsigned i = 0; i < count; i++)
        decide(scope, &nodes[i]);
    for (unsigned i = count; i-- > 0;)
        if (!one_in(d, 4))
            await(d, &nodes[i]);
    for (unsigned i = 0; i < count; i++)
        if (nodes[i].ticket && one_in(d, 16))
            nodes[i].ticket->keepsake = nodes[i].future;
        else
            filch_future_release(nodes[i].future);
}
