#include "round.h"

#include "acts.h"
#include "delays.h"
#include "probes.h"

struct round this_round;

static void note_start(void *context, unsigned index)
{
    (void)index;
    tally_add(context, 1);
}

static void note_exit(void *context, unsigned index)
{
    (void)index;
    CHECK(tally_add(context, -1) > 0);
}

static void make_pools(void)
{
    for (unsigned i = 0; i < this_round.plan.pools; i++) {
        filch_config config = this_round.plan.configs[i];
        config.on_worker_start = note_start;
        config.on_worker_exit = note_exit;
        config.hook_context = &this_round.workers_in_hooks;
        int error = filch_pool_create(&this_round.pools[i], &config);
        if (error) {
            CHECK(this_round.plan.runs_short && (error == -ENOMEM || error == -EAGAIN));
            CHECK(!this_round.pools[i]);
            return;
        }
        report_list_pool(i, this_round.pools[i]);
        this_round.pool_count++;
    }
}

static void *run_client(void *arg)
{
    struct scope *scope = arg;
    if (this_round.plan.tours)
        perform_every_act(scope);
    else
        perform_acts(scope);
    return nullptr;
}

/* In order, because a pool's tasks give work only to later pools. */
static void shut_pools(dice *d, filch_shutdown_mode mode)
{
    for (unsigned i = 0; i < this_round.pool_count; i++) {
        filch_pool *pool = this_round.pools[i];
        if (one_in(d, 3)) {
            int error = filch_pool_shutdown(pool, FILCH_DRAIN, brief_timeout(d));
            CHECK(error == 0 || error == -ETIMEDOUT);
        }
        CHECK(filch_pool_shutdown(pool, mode, FILCH_FOREVER) == 0);
        tally_set(&this_round.has_ended[i], true);
    }
}

static void run_clients(dice *d)
{
    const struct plan *plan = &this_round.plan;
    struct scope scopes[MOST_CLIENTS];
    pthread_t clients[MOST_CLIENTS];
    unsigned count = plan->clients;
    for (unsigned i = 0; i < count; i++) {
        scopes[i] = (struct scope){.dice = {roll(d)},
                                   .fuel = plan->fuel,
                                   .is_first_client = i == 0,
                                   .may_be_cancelled = plan->ending == ENDS_DISCARDING};
        clients[i] = start_own_thread(run_client, &scopes[i]);
    }
    if (plan->ending != ENDS_QUIETLY) {
        sleep_ns((int64_t)magnitude(d, 8) * 20 * MICROSECONDS);
        shut_pools(d, plan->ending == ENDS_DRAINING ? FILCH_DRAIN : FILCH_DISCARD);
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(clients[i], nullptr);
}

static void await_pools(struct totals *totals)
{
    for (unsigned i = 0; i < this_round.pool_count; i++) {
        filch_stats stats;
        CHECK(filch_pool_wait(this_round.pools[i], FILCH_FOREVER) == 0);
        CHECK(filch_pool_stats(this_round.pools[i], &stats) == 0);
        CHECK(stats.tasks_queued == 0);
        totals->steals += stats.steals;
        totals->threads += stats.threads_started;
    }
}

static void probe_first_pool(dice *d)
{
    const filch_config *config = &this_round.plan.configs[0];
    /* Each thread may keep some memory, and would compute in the loop. */
    if (config->parallelism > 4)
        return;
    if (config->allocator.allocate)
        probe_memory(this_round.pools[0]);
    probe_lateness(this_round.pools[0], d);
}

static void destroy_pools(void)
{
    for (unsigned i = 0; i < this_round.pool_count; i++) {
        report_list_pool(i, nullptr);
        CHECK(filch_pool_destroy(this_round.pools[i]) == 0);
    }
    CHECK(tally_get(&this_round.workers_in_hooks) == 0);
}

static void check_nothing_leaked(struct holdings before)
{
    struct holdings after = faults_holdings();
    CHECK(after.allocated == before.allocated);
    CHECK(after.mapped == before.mapped);
    CHECK(after.threads == before.threads);
}

void round_play(const struct plan *plan, struct totals *totals)
{
    dice d = {plan->seed};
    struct holdings before = faults_holdings();
    this_round = (struct round){.plan = *plan};
    watchdog_note_round();
    for (enum fault fault = 0; fault < FAULTS; fault++)
        faults_plan(fault, plan->faults[fault]);
    if (plan->delays)
        delays_plan(&d);

    make_pools();
    if (this_round.pool_count)
        run_clients(&d);
    await_pools(totals);
    ledger_audit(totals);
    floods_audit(totals);
    if (plan->probes)
        probe_first_pool(&d);
    destroy_pools();
    ledger_close();

    delays_stop();
    check_nothing_leaked(before);
    totals->forks += forks_take_count();
    totals->rounds++;
}
