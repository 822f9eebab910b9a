#include "task/scope.h"

#include "scheduler/registry.h"

/* Starts above the 0 of a scope that has never looked. */
_Atomic(uint64_t) cancel_epoch = 1;

static pthread_mutex_t subscribers_lock = PTHREAD_MUTEX_INITIALIZER;

static struct scope *read_place(_Atomic(struct scope *) *place)
{
    return atomic_load_explicit(place, memory_order_relaxed);
}

static void fill_place(_Atomic(struct scope *) *place, struct scope *scope)
{
    atomic_store_explicit(place, scope, memory_order_relaxed);
    if (scope)
        scope->place = place;
}

static void list(struct scope *scope, struct scope *under)
{
    fill_place(&scope->next_subscriber, read_place(&under->subscribers));
    fill_place(&under->subscribers, scope);
}

static void unlist(struct scope *scope)
{
    if (scope->place)
        fill_place(scope->place, read_place(&scope->next_subscriber));
    scope->place = nullptr;
}

static void unsubscribe(struct scope *scope)
{
    if (likely(!atomic_load_explicit(&scope->has_subscribed, memory_order_relaxed)))
        return;
    pthread_mutex_lock(&subscribers_lock);
    unlist(scope);
    pthread_mutex_unlock(&subscribers_lock);
}

/* True if those were the last references. */
static bool unref(struct scope *scope, uint64_t refs)
{
    annotate_release(&scope->record.refs);
    /* Each holder's use of the scope comes before the last one frees it. */
    if (!scope_is_only_held_by(scope, refs) &&
        atomic_fetch_sub_explicit(&scope->record.refs, refs, memory_order_acq_rel) != refs)
        return false;
    annotate_acquire(&scope->record.refs);
    return true;
}

void scope_release(struct scope *scope)
{
    const struct thread *thread = thread_self();
    const struct frame *frame = thread->frame;
    while (scope) {
        if (link_forget_own_child(frame, scope))
            return;
        if (!unref(scope, 1))
            return;
        struct scope *parent = scope->is_link ? nullptr : scope->parent;
        unsubscribe(scope);
        worker_free_record(worker_of_thread(thread, scheduler_of(&scope->record)), &scope->record);
        scope = parent;
    }
}

/* False once the link has been cut, even if an earlier walk is still on it. */
static bool pin(struct link *link)
{
    /* On failure it acquires the count of resets; pairs with the release in unpin. */
    uint32_t pins = atomic_load_explicit(&link->pins, memory_order_acquire);
    while (pins >= FRAME_PIN &&
           !atomic_compare_exchange_weak_explicit(&link->pins, &pins, pins + 1,
                                                  memory_order_acquire, memory_order_acquire))
        continue;
    return pins >= FRAME_PIN;
}

static void unpin(struct link *link, uint32_t pins)
{
    /* Each holder's use of the parent comes before the last one lets it go. */
    if (atomic_fetch_sub_explicit(&link->pins, pins, memory_order_acq_rel) != pins)
        return;
    unsubscribe(&link->scope);
    scope_release(link->scope.parent);
}

/* Returns the parent with a reference; NULL at a root or a link that has been cut. */
static struct scope *step_up(struct scope *scope, bool subscribes)
{
    if (!scope->parent || (scope->is_link && !pin((struct link *)scope)))
        return nullptr;
    struct scope *parent = scope->parent;
    scope_retain(parent);
    if (subscribes) {
        pthread_mutex_lock(&subscribers_lock);
        atomic_store_explicit(&scope->has_subscribed, true, memory_order_relaxed);
        if (!scope->place)
            list(scope, parent);
        pthread_mutex_unlock(&subscribers_lock);
    }
    if (scope->is_link)
        unpin((struct link *)scope, 1);
    return parent;
}

static bool mark(struct scope *scope, int error)
{
    int status = atomic_load_explicit(&scope->status, memory_order_relaxed);
    annotate_release(&scope->status);
    do {
        if (status && (status != -ECANCELED || error == -ECANCELED))
            return false;
        /* Publishes what the canceller wrote; pairs with the acquires of the status. */
    } while (!atomic_compare_exchange_weak_explicit(&scope->status, &status, error,
                                                    memory_order_release, memory_order_relaxed));
    return true;
}

/* Whether it is cancelled, or has been since its child saw that many resets. */
static bool was_cancelled(struct scope *scope, uint32_t resets_seen)
{
    /* These pair with the releases in mark, scope_reset and link_cut. */
    if (!atomic_load_explicit(&scope->status, memory_order_acquire) &&
        atomic_load_explicit(&scope->resets, memory_order_acquire) == resets_seen)
        return false;
    annotate_acquire(&scope->status);
    return true;
}

/* Returns the address of the nearest cancelled ancestor, which may be gone by now, or 0. */
static uintptr_t walk_up(struct scope *scope, uint64_t epoch)
{
    uint32_t resets_seen = atomic_load_explicit(&scope->parent_resets, memory_order_relaxed);
    for (struct scope *at = step_up(scope, false), *next; at; at = next) {
        bool is_clean = atomic_load_explicit(&at->clean_epoch, memory_order_relaxed) == epoch;
        next = is_clean ? nullptr : step_up(at, false);
        /* After the step, which may have found a link cut. */
        uintptr_t found = was_cancelled(at, resets_seen) ? (uintptr_t)at : 0;
        resets_seen = atomic_load_explicit(&at->parent_resets, memory_order_relaxed);
        scope_release(at);
        if (found) {
            scope_release(next);
            return found;
        }
    }
    return 0;
}

/* A mark may be newer than the cut of a link that the walk had crossed before. So it counts only if
 * a second walk, which begins after the mark was seen, still gets there. */
static bool has_cancelled_ancestor(struct scope *scope, uint64_t epoch)
{
    for (uintptr_t found, before = 0; (found = walk_up(scope, epoch)); before = found)
        if (found == before)
            return true;
    return false;
}

int scope_inherit_status(struct scope *scope, uint64_t epoch)
{
    if (has_cancelled_ancestor(scope, epoch)) {
        mark(scope, -ECANCELED);
        return -ECANCELED;
    }
    atomic_store_explicit(&scope->clean_epoch, epoch, memory_order_relaxed);
    return 0;
}

bool scope_cancel(struct scope *scope, int error)
{
    if (!mark(scope, error))
        return false;
    cancel_epoch_raise();
    return true;
}

void scope_reset(struct scope *scope)
{
    if (!scope_status(scope))
        return;
    /* Passes on what the canceller wrote; pairs with the acquire in was_cancelled. */
    atomic_fetch_add_explicit(&scope->resets, 1, memory_order_release);
    if (scope->parent)
        atomic_store_explicit(&scope->parent_resets,
                              atomic_load_explicit(&scope->parent->resets, memory_order_relaxed),
                              memory_order_relaxed);
    atomic_store_explicit(&scope->clean_epoch, 0, memory_order_relaxed);
    /* Keeps the count before the status; pairs with the acquire in was_cancelled. */
    atomic_store_explicit(&scope->status, 0, memory_order_release);
    /* The canceller may not have raised it yet. */
    cancel_epoch_raise();
}

void scope_subscribe(struct scope *scope)
{
    for (struct scope *at = step_up(scope, true), *next; at; at = next) {
        next = step_up(at, true);
        scope_release(at);
    }
    /* Orders the lists before the status; pairs with the fence in cancel_epoch_raise. */
    fence_full();
}

/* False if it is being freed. */
static bool try_retain(struct scope *scope)
{
    uint64_t refs = atomic_load_explicit(&scope->record.refs, memory_order_relaxed);
    while (refs &&
           !atomic_compare_exchange_weak_explicit(&scope->record.refs, &refs, refs + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    return refs != 0;
}

struct scope *scope_take_subscriber(struct scope *root)
{
    if (!read_place(&root->subscribers))
        return nullptr;
    pthread_mutex_lock(&subscribers_lock);
    struct scope *taken;
    while ((taken = read_place(&root->subscribers))) {
        unlist(taken);
        for (struct scope *child; (child = read_place(&taken->subscribers));) {
            unlist(child);
            list(child, root);
        }
        if (!taken->is_link && try_retain(taken))
            break;
    }
    pthread_mutex_unlock(&subscribers_lock);
    return taken;
}

/* It lies in the parent's pool, which outlasts the frame. NULL if there is no memory. */
static struct scope *link_create(struct thread *thread, struct scope *parent)
{
    struct scheduler *scheduler = scheduler_of(&parent->record);
    struct worker *worker = worker_of_thread(thread, scheduler);
    struct producer *producer = worker ? worker->producer : producer_of_thread(thread, scheduler);
    struct record *record =
        producer ? record_allocate(&producer->records, &scheduler->records, sizeof(struct link))
                 : nullptr;
    return record ? link_init(record, parent) : nullptr;
}

/* For the threads that run a home's forks. */
static struct scope *shared_link(struct thread *thread, struct frame *home)
{
    /* These publish the link, or acquire another thread's. */
    struct scope *link = atomic_load_explicit(&home->shared_link, memory_order_acquire), *made;
    if (link || !(made = link_create(thread, scope_of_group(home->group))))
        return link;
    if (atomic_compare_exchange_strong_explicit(&home->shared_link, &link, made,
                                                memory_order_acq_rel, memory_order_acquire))
        return made;
    scheduler_free_record(&made->record);
    return link;
}

int scope_for_new_group(struct thread *thread, struct scope **parent)
{
    struct frame *home = thread_home(thread);
    while (home && !home->group)
        home = home->origin;
    if (!home) {
        *parent = nullptr;
        return 0;
    }
    if (unlikely(scheduler_is(home->scheduler, POOL_STOPPED))) {
        *parent = scope_of_group(home->group);
    } else if (home != thread->frame) {
        *parent = shared_link(thread, home);
    } else {
        if (!home->own_link && !(home->own_link = link_create(thread, scope_of_group(home->group))))
            return -ENOMEM;
        ((struct link *)home->own_link)->own_children++;
        *parent = home->own_link;
        return 0;
    }
    if (!*parent)
        return -ENOMEM;
    scope_retain(*parent);
    return 0;
}

void link_cut(struct link *link, struct worker *worker, void (*tell_subscribers)(struct scope *))
{
    struct scope *scope = &link->scope;
    /* Pairs with the release in unref. */
    if (link->own_children ||
        atomic_load_explicit(&scope->record.refs, memory_order_acquire) != FRAME_REFS) {
        if (has_cancelled_ancestor(scope, UINT64_MAX)) {
            annotate_release(&scope->status);
            /* Passes on what the canceller wrote; pairs with the acquire in was_cancelled. */
            atomic_store_explicit(&scope->resets, 1, memory_order_release);
            /* The canceller may not have done these two yet, and will not find the link later. */
            cancel_epoch_raise();
            tell_subscribers(scope);
        }
        scope_retain(scope->parent);
        unpin(link, FRAME_PIN);
        if (!unref(scope, FRAME_REFS - link->own_children))
            return;
    }
    annotate_acquire(&scope->record.refs);
    unsubscribe(scope);
    worker_free_record(worker, &scope->record);
}

void scopes_before_fork(void)
{
    pthread_mutex_lock(&subscribers_lock);
}

void scopes_after_fork(void)
{
    pthread_mutex_unlock(&subscribers_lock);
}
