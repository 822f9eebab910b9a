/* What ends the process: an exception that nobody can hear of, exit and pthread_exit. */
#include "helpers.hpp"

extern "C" {
#include "support/process.h"
}

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {
constexpr int terminated = 40;

template <class Body>
child_outcome outcome_of(Body body)
{
    return run_in_child([](void *arg) { (*static_cast<Body *>(arg))(); }, &body);
}

void require_exit(const child_outcome &outcome, int code)
{
    REQUIRE(WIFEXITED(outcome.status));
    REQUIRE_EQ(WEXITSTATUS(outcome.status), code);
}

[[noreturn]] void throw_fault()
{
    throw fault{2};
}

[[noreturn]] void sleep_for_ever()
{
    for (;;)
        pause();
}
} // namespace

TEST_EACH(an_exception_that_only_a_destructor_follows_terminates, owner, 5)
{
    child_outcome outcome = outcome_of([owner] {
        std::set_terminate([] { _exit(terminated + fault_of([] { throw; })); });
        auto pool = std::make_unique<filch::pool>(1);
        if (owner == 0) {
            pool->post(throw_fault);
        } else if (owner == 1) {
            flag queued;
            pool->post([&] { queued.await(), pool.reset(); });
            pool->post(throw_fault);
            queued.raise();
            sleep_for_ever();
        } else if (owner == 4) {
            auto group = std::make_unique<filch::group>(*pool);
            pool->pause();
            group->submit([&] { group.reset(); });
            group->submit(throw_fault);
            pool->shutdown();
        } else {
            filch::group group(*pool);
            if (owner == 3) { /* that an earlier one was heard is no excuse */
                group.submit(throw_fault);
                fault_of([&] { group.wait(); });
                group.reset();
            }
            group.submit(throw_fault);
        }
    });
    require_exit(outcome, terminated + 2);
}

TEST_EACH(a_task_may_exit_while_a_static_pool_and_group_are_alive, place, 3)
{
    child_outcome outcome = outcome_of([place] {
        static filch::pool pool;
        static filch::group group(pool);
        auto quit = [](auto...) { std::exit(3); };
        if (place == 0)
            pool.post(quit);
        else if (place == 1)
            group.submit(quit);
        else
            filch::parallel_for(pool, 0, 1, quit);
        sleep_for_ever();
    });
    require_exit(outcome, 3);
}

/* Other C libraries end a thread without unwinding it, so that C++ makes no difference. */
#ifdef __GLIBC__
TEST_EACH(ending_the_thread_in_a_callable_aborts_with_the_cause, place, 6)
{
    child_outcome outcome = outcome_of([place] {
        filch::pool pool(2);
        auto quit = [](auto...) { pthread_exit(nullptr); };
        flag stolen;
        auto quit_beside_a_thief = [&] {
            filch::join([&] { stolen.await(), quit(); }, [&] { stolen.raise(), sleep_for_ever(); });
        };
        if (place == 0)
            pool.submit(quit).get();
        else if (place == 1)
            pool.post([] { pthread_cancel(pthread_self()), sleep_for_ever(); });
        else if (place == 2)
            filch::group(pool).submit(quit);
        else if (place == 3)
            filch::parallel_for(pool, 0, 1, quit);
        else if (place == 4)
            filch::join([] {}, quit);
        else
            pool.run([&] { filch::join(quit_beside_a_thief, [] {}); });
    });
    REQUIRE(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
    std::string output = outcome.output;
    REQUIRE(output.find("filch: ") != output.npos && output.find("pthread_exit") != output.npos);
}
#endif
