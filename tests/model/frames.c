/* A thief finds the job of the fork that it took, while the owner enters and leaves other jobs. */
#include "ledger.h"
#include "scheduler/frame.h"
#include "scheduler/job.h"

static struct worker owner;
static filch_impl_slot slots[4];
static struct job forker, other;

static void enter(struct frame *frame, int depth, struct job *job)
{
    FILCH_IMPL_STORE(&owner.forks.fast.head, &slots[depth], RELAXED);
    frame_push(&owner, frame, job);
}

static void look_up_the_job(void *stolen)
{
    REQUIRE(frame_job_of_fork(&owner, stolen) == &forker);
}

CHECK(thief_follows_frames_that_change, 4, 2000)
{
    struct frame outer, middle, inner;
    fork_stack_attach(&owner.forks, slots, 4);
    enter(&outer, 1, &forker);
    int thief = model_start(look_up_the_job, &slots[1]);
    model_explore();
    enter(&inner, 3, &other);
    frame_pop(&owner, &inner);
    enter(&middle, 2, &other);
    enter(&inner, 3, &other);
    frame_pop(&owner, &inner);
    frame_pop(&owner, &middle);
    model_join(thief);
}
