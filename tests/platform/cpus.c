/* The CPUs of threads and of the process. */
#include "platform/platform.h"

#include "support/process.h"
#include "support/waiting.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static gate finish = GATE_CLOSED;
static _Atomic(uint64_t) bystander;

static void *stand_by(void *unused)
{
    bystander = thread_identity();
    gate_pass(&finish);
    return unused;
}

TEST_EACH(process_has_the_cpus_of_all_threads_but_our_own, is_ours, 2)
{
    unsigned all = cpus_usable();
    int in_mask = usable_cpus();
    pthread_t thread;
    if (is_ours)
        REQUIRE_OK(thread_start(&thread, 1 << 21, stand_by, nullptr));
    else
        thread = spawn_thread(stand_by, nullptr);
    WAIT_UNTIL(bystander);

    /* A sanitizer may have a thread of its own. */
    pid_t ids[MAX_LISTED_THREADS];
    cpu_set_t one;
    confine_to_cpus(1);
    REQUIRE_OK(sched_getaffinity(0, sizeof one, &one));
    for (int i = list_threads("", ids); i-- > 0;)
        if ((unsigned)ids[i] != thread_system_id(bystander))
            REQUIRE_OK(sched_setaffinity(ids[i], sizeof one, &one));

    REQUIRE_EQ(cpus_usable(), 1);
    REQUIRE_EQ(cpus_of_process(), is_ours ? 1 : all);
    thread_join_process();
    REQUIRE_EQ(usable_cpus(), is_ours ? 1 : in_mask);
    gate_open(&finish);
    join_thread(thread);
}

static void *join_after_main_has_yielded(void *unused)
{
    gate_pass(&finish);
    thread_join_process();
    REQUIRE_EQ(getpriority(PRIO_PROCESS, 0), 19);
    REQUIRE_EQ(syscall(SYS_sched_getscheduler, 0), SCHED_BATCH);
    return unused;
}

TEST(joining_the_process_takes_the_main_threads_priority)
{
    pthread_t thread = spawn_thread(join_after_main_has_yielded, nullptr);
    REQUIRE_OK(setpriority(PRIO_PROCESS, 0, 19));
    REQUIRE_OK(syscall(SYS_sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){}));
    gate_open(&finish);
    join_thread(thread);
}

TEST(thread_is_followed_until_it_ends)
{
    unsigned all = cpus_usable();
    int in_mask = usable_cpus();
    pthread_t thread = spawn_thread(stand_by, nullptr);
    WAIT_UNTIL(bystander);
    confine_to_cpus(1);
    REQUIRE_EQ(cpus_of_creator(bystander), all);
    REQUIRE_EQ(cpus_of_creator(thread_identity()), 1);
    thread_follow(bystander);
    REQUIRE_EQ(usable_cpus(), in_mask);

    gate_open(&finish);
    join_thread(thread);
    WAIT_UNTIL(cpus_of_creator(bystander) == 0);
    confine_to_cpus(1);
    thread_follow(bystander);
    REQUIRE_EQ(usable_cpus(), 1);
}
