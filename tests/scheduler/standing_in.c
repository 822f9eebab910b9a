/* The manager, running a task for lack of threads, has nobody to leave it to. */
#include "scheduler/worker.h"
#include "support/test.h"

static struct scheduler scheduler;

static void note_run(void *ran)
{
    *(bool *)ran = true;
}

TEST(stand_in_takes_a_task_however_many_crumbs_it_has_met)
{
    /* The count at which a searcher gives up is search.c's own, so every likely one is tried. */
    enum { MOST_CRUMBS = 32 };
    REQUIRE_OK(scheduler_init(&scheduler, &(struct scheduler_options){.cpus = 1}));
    idle_resize(&scheduler.idle, 1, 1);
    struct port *port = port_create(&scheduler, &scheduler);
    struct worker *worker = worker_create(&scheduler, port, false);
    REQUIRE(worker);
    for (unsigned crumbs = 0; crumbs < MOST_CRUMBS; crumbs++) {
        bool ran = false;
        REQUIRE(deque_push(&worker->deque, &scheduler.reclaim, entry_of_function(note_run, &ran)));
        scheduler_announce(&scheduler);
        REQUIRE(idle_take_vacancy(&scheduler.idle));
        worker->searcher.crumbs = crumbs;
        worker->searcher.stole = true;
        worker_serve_once(worker);
        REQUIRE(ran);
    }
}
