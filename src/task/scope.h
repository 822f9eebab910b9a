/* Scopes: the tree through which cancellation reaches nested groups, in whichever pool.
 *
 * Each group is a scope, and cancelling it *marks* it with a status. A group made in a task hangs
 * from that task's group by a *link*, a scope that is *cut* from its parent when the task ends.
 *
 * Cancelling costs the same however much is nested, because nested scopes find out for themselves:
 * 1. The canceller marks one scope, and then raises a process-wide epoch.
 * 2. Whoever asks for a status reads the epoch first. If the scope was found *clean*, with no mark
 *    above it, in that epoch, it still is. Otherwise they walk up the tree.
 * 3. A walk that meets a mark marks the scope that asked, which stays so until its own reset.
 * 4. A reset may have cleared the mark before any walk came. So a scope counts its resets, each
 *    child remembers the count at its birth, and a walk takes a changed count for a mark.
 *
 * A link holds no reference to its parent, which the task keeps alive. When the task ends:
 * 5. Usually its groups are gone, and the link is freed with no atomic read-modify-write.
 * 6. Otherwise the link is cut, and no new walk crosses it. If an ancestor is cancelled by now, the
 *    link first counts a reset, so that by step 4 its groups stay cancelled.
 * 7. A walk *pins* a link while it crosses it. The task takes a reference to the parent as it cuts,
 *    and the last pin to go, the task's or a walk's, drops that.
 *
 * A group with delayed tasks, or with places under a queue limit, cannot wait until somebody asks.
 * It *subscribes*:
 *
 *     subscriber                         canceller
 *     1. enter itself and each ancestor  1. mark the scope
 *        in its parent's list
 *     2. full fence                      2. full fence
 *     3. ask for its own status, and     3. take every group out of the lists below that scope,
 *        act if it is cancelled             and act for each
 *
 * Thanks to the fences, at least one of them acts. A cut takes the link out of its parent's list,
 * so a task that cuts under a cancelled ancestor does the canceller's step 3 for its link.
 */
#ifndef FILCH_TASK_SCOPE_H
#define FILCH_TASK_SCOPE_H

#include "base/cancel_epoch.h"
#include "scheduler/frame.h"

struct scope {
    struct record record;
    struct scope *parent;
    _Atomic(uint64_t) clean_epoch;
    _Atomic(int) status;
    _Atomic(uint32_t) resets, parent_resets;
    bool is_link;
    _Atomic(bool) has_subscribed; /* ever */

    /* Under the lock in scope.c. */
    _Atomic(struct scope *) subscribers;
    _Atomic(struct scope *) next_subscriber;
    _Atomic(struct scope *) *place; /* in a list; NULL if it is in none */
};

struct link {
    struct scope scope;
    _Atomic(uint32_t) pins; /* FRAME_PIN until it is cut, and 1 for each walk that is on it */
    size_t own_children;    /* made and not freed directly in its frame, and not in `refs` */
};

/* A link's references while its frame lasts. Groups that other threads free may take it lower. */
#define FRAME_REFS (UINT64_C(1) << 48)
#define FRAME_PIN (UINT32_C(1) << 31)

/* Call after anything that makes work stop. It ends with a full fence. */
static inline void cancel_epoch_raise(void)
{
    /* Publishes the reason; pairs with the acquire in scope_status. */
    atomic_fetch_add_explicit(&cancel_epoch, 1, memory_order_release);
    /* Orders a mark before the subscribers; pairs with the fence in scope_subscribe. */
    fence_after_rmw();
}

/* A group begins with its scope. */
static inline struct scope *scope_of_group(filch_group *group)
{
    return (struct scope *)(void *)group;
}

/* It takes over a reference to the parent, which may be NULL. */
FORCE_INLINE void scope_init(struct scope *scope, struct scope *parent, uint64_t refs)
{
    atomic_store_explicit(&scope->record.state, nullptr, memory_order_relaxed);
    atomic_init(&scope->record.refs, refs);
    scope->parent = parent;
    /* The parent's status is read by the first walk, unless the parent is known to be clean. */
    atomic_init(&scope->clean_epoch,
                parent ? atomic_load_explicit(&parent->clean_epoch, memory_order_relaxed) : 0);
    atomic_init(&scope->status, 0);
    atomic_init(&scope->resets, 0);
    atomic_init(&scope->parent_resets,
                parent ? atomic_load_explicit(&parent->resets, memory_order_relaxed) : 0);
    scope->is_link = false;
    atomic_init(&scope->has_subscribed, false);
    atomic_init(&scope->subscribers, nullptr);
    scope->place = nullptr;
}

FORCE_INLINE struct scope *link_init(struct record *record, struct scope *parent)
{
    struct link *link = (struct link *)record;
    scope_init(&link->scope, parent, FRAME_REFS);
    link->scope.is_link = true;
    atomic_init(&link->pins, FRAME_PIN);
    link->own_children = 0;
    return &link->scope;
}

/* Drops a child's reference to `parent`, if that is the link of the thread's innermost frame. */
FORCE_INLINE bool link_forget_own_child(const struct frame *frame, struct scope *parent)
{
    if (!frame || frame->home != frame || frame->own_link != parent ||
        !((struct link *)parent)->own_children)
        return false;
    ((struct link *)parent)->own_children--;
    return true;
}

/* Whether those are all its references, and nobody can take another. */
FORCE_INLINE bool scope_is_only_held_by(const struct scope *scope, uint64_t refs)
{
    /* Pairs with the release in scope.c's unref. A canceller may yet retain a subscriber. */
    return atomic_load_explicit(&scope->record.refs, memory_order_acquire) == refs &&
           !atomic_load_explicit(&scope->has_subscribed, memory_order_relaxed);
}

static inline void scope_retain(struct scope *scope)
{
    record_ref(&scope->record, 1);
}

/* NULL does nothing. */
void scope_release(struct scope *scope);

int scope_inherit_status(struct scope *scope, uint64_t epoch);

static inline int scope_status(struct scope *scope)
{
    /* First, so that it vouches for the status. Pairs with the release in cancel_epoch_raise. */
    uint64_t epoch = atomic_load_explicit(&cancel_epoch, memory_order_acquire);
    /* Pairs with the release in scope.c's mark. */
    int status = atomic_load_explicit(&scope->status, memory_order_acquire);
    if (unlikely(status)) {
        annotate_acquire(&scope->status);
        return status;
    }
    if (likely(epoch == atomic_load_explicit(&scope->clean_epoch, memory_order_relaxed)))
        return 0;
    return scope_inherit_status(scope, epoch);
}

/* A failure replaces a mere cancellation, and nothing replaces a failure. True if it changed the
 * status; it then ends with a full fence. */
bool scope_cancel(struct scope *scope, int error);
void scope_reset(struct scope *scope);

/* It ends with a full fence, after which the caller must look at the status. */
void scope_subscribe(struct scope *scope);
/* Takes any group that is listed below a cancelled scope, with a reference. NULL at the end. */
struct scope *scope_take_subscriber(struct scope *root);

/* Gives the parent for a group that the thread makes now, with a reference; NULL if the thread is
 * in no group. Returns 0 or -ENOMEM. */
int scope_for_new_group(struct thread *thread, struct scope **parent);

/* The short way of that, for the thread's usual worker. False says only that it does not apply. */
FORCE_INLINE bool scope_for_new_group_quickly(const struct thread *thread, struct worker *worker,
                                              struct scope **parent)
{
    struct frame *frame = thread->frame;
    struct record_cache *records = &worker->producer->records;
    if (unlikely(!frame || frame->home != frame))
        return false;
    if (!frame->group) {
        *parent = nullptr;
        return !frame->origin;
    }
    if (!frame->own_link) {
        if (frame->scheduler != worker->scheduler ||
            !record_is_in_stock(records, sizeof(struct link)))
            return false;
        struct record *record =
            record_allocate(records, &worker->scheduler->records, sizeof(struct link));
        assume(record);
        frame->own_link = link_init(record, scope_of_group(frame->group));
    }
    ((struct link *)(*parent = frame->own_link))->own_children++;
    return true;
}

/* Ends a link's frame. If an ancestor is cancelled, `tell_subscribers` is called on the link. */
void link_cut(struct link *link, struct worker *worker, void (*tell_subscribers)(struct scope *));

void scopes_before_fork(void);
void scopes_after_fork(void);

#endif
