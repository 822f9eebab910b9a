#include "relacy.h"

#include <relacy/relacy.hpp>

#undef new
#undef delete

namespace {

static_assert(HISTORY == rl::atomic_history_size, "the histories must match");

using thread_state = rl::thread_info<MAX_THREADS>;
using variable_state = rl::atomic_data_impl<MAX_THREADS>;

const relacy_client *client;
int next_thread;
variable_state variables[MAX_VARIABLES];

rl::thread_info_base &running()
{
    return *rl::ctx().threadx_;
}

struct suite : rl::test_suite<suite, MAX_THREADS> {
    void thread(unsigned index) { client->run_thread(static_cast<int>(index)); }
};

// Relacy's own bounded search limits preemptions but not stale reads, which are too many in a
// whole pool. This one leaves both to the client.
struct scheduler : rl::scheduler<scheduler, rl::scheduler_thread_info, MAX_THREADS> {
    struct task_t {};
    using rl::scheduler<scheduler, rl::scheduler_thread_info, MAX_THREADS>::scheduler;

    rl::thread_id_t iteration_begin_impl() { return 0; }
    bool iteration_end_impl() { return !client->wants_another_execution(); }
    rl::thread_id_t schedule_impl(rl::unpark_reason &, unsigned)
    {
        return thread_->state_ == rl::thread_state_finished ? running_threads[0] : next_thread;
    }
    unsigned rand_impl(unsigned, rl::sched_type) { return client->reads_older_value(); }
    rl::iteration_t iteration_count_impl() { return iter_; }
    void get_state_impl(std::ostream &) {}
    void set_state_impl(std::istream &) {}
    void on_thread_block(rl::thread_id_t, bool) {}
};

} // namespace

void relacy_run(const relacy_client *given)
{
    client = given;
    std::ostream silence(nullptr);
    rl::test_params params;
    params.progress_stream = &silence;
    params.execution_depth_limit = UINT_MAX;
    params.search_type = rl::sched_random; // with any other, a load is at most one store behind
    if (rl::run_test<suite, scheduler>(params, silence, false) != rl::test_result_success)
        abort();
}

void relacy_switch_to(int thread)
{
    next_thread = thread;
    rl::ctx().sched();
}

void relacy_reset(unsigned variable)
{
    auto *state = new (&variables[variable]) variable_state(static_cast<thread_state &>(running()));
    state->history_[0].acq_rel_timestamp_ = 0;
}

unsigned relacy_load(unsigned variable, bool acquires)
{
    return acquires ? running().atomic_load_acquire(&variables[variable])
                    : running().atomic_load_relaxed(&variables[variable]);
}

unsigned relacy_load_newest(unsigned variable, bool acquires)
{
    return acquires ? running().atomic_load_acquire_rmw(&variables[variable])
                    : running().atomic_load_relaxed_rmw(&variables[variable]);
}

unsigned relacy_store(unsigned variable, bool releases)
{
    return releases ? running().atomic_store_release(&variables[variable])
                    : running().atomic_store_relaxed(&variables[variable]);
}

unsigned relacy_modify(unsigned variable, bool acquires, bool releases)
{
    variable_state *state = &variables[variable];
    bool unseen;
    if (acquires)
        return releases ? running().atomic_rmw_acq_rel(state, unseen)
                        : running().atomic_rmw_acquire(state, unseen);
    return releases ? running().atomic_rmw_release(state, unseen)
                    : running().atomic_rmw_relaxed(state, unseen);
}

void relacy_fence(void)
{
    static_cast<thread_state &>(running()).atomic_thread_fence_seq_cst(
        rl::ctx().seq_cst_fence_order_);
}

void relacy_fence_all_threads(void)
{
    rl::ctx().rl_global_fence();
}
