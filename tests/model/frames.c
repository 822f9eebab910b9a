/* A thief finds the frame of the fork that it took, while the owner enters and leaves others. */
#include "ledger.h"
#include "scheduler/frame.h"

static struct worker owner;
static filch_impl_slot slots[4];
static struct frame outer;

static void enter(struct frame *frame, int depth)
{
    FILCH_IMPL_STORE(&owner.forks.fast.head, &slots[depth], RELAXED);
    frame->home = nullptr;
    frame_push(&this_thread, &owner, frame, FRAME_FORK_JOIN, 0);
}

static void look_up_the_frame(void *stolen)
{
    REQUIRE(frame_of_fork(&owner, stolen) == &outer);
}

CHECK(thief_follows_frames_that_change, 4, 2000)
{
    struct frame middle, inner;
    fork_stack_attach(&owner.forks, slots, 4, 4);
    enter(&outer, 1);
    int thief = model_start(look_up_the_frame, &slots[1]);
    model_explore();
    enter(&inner, 3);
    frame_pop(&this_thread, &owner, &inner);
    enter(&middle, 2);
    enter(&inner, 3);
    frame_pop(&this_thread, &owner, &inner);
    frame_pop(&this_thread, &owner, &middle);
    model_join(thief);
}
