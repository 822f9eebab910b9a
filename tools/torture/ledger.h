/* The ledger: a ticket for each task, which says what must become of it and what did.
 *
 * The plain fields pass between threads with no ordering but filch's, so under ThreadSanitizer they
 * check what the API promises to make visible.
 */
#ifndef TORTURE_LEDGER_H
#define TORTURE_LEDGER_H

#include "round.h"

/* Where a piece of the program runs, and what it may spend. */
struct scope {
    dice dice;
    int fuel;
    unsigned pool; /* it uses this one and later ones */
    bool is_in_task;
    bool is_first_client;
    bool may_be_cancelled;
};

struct ticket {
    struct ticket *self; /* a task's argument starts with this, copied or not */
    struct scope scope;
    bool is_accepted, has_done, has_drop;
    size_t arg_size;
    int64_t not_before;
    void (*also)(struct ticket *ticket); /* runs in the task, in place of its acts */
    void *context;
    long number;
    filch_future *keepsake; /* released only after the pool is destroyed */

    tally runs, dones, drops;
    bool wrote_in_task, wrote_in_done;
};

/* Room for an argument that is copied. */
struct parcel {
    struct ticket *ticket;
    unsigned char filling[2 * FILCH_INLINE_ARG_SIZE];
};

/* A scope for a child, which takes a share of the parent's fuel. */
struct scope scope_split(struct scope *parent, unsigned pool);
/* The scope's own pool, or now and then a later one. */
unsigned scope_pick_pool(struct scope *scope);
/* The pool's handle, or now and then NULL where that means the same. */
filch_pool *scope_name_pool(struct scope *scope, unsigned pool);

struct ticket *ticket_issue(struct scope *scope, unsigned pool);
/* Adds random options, and returns the argument to pass with them. */
void *ticket_add_options(struct ticket *ticket, filch_task_options *options, struct parcel *parcel);
void ticket_add_delay(struct ticket *ticket, int64_t *delay_ns);
/* Whether a full queue gives that error to a submission with those options. */
bool is_for_lack_of_room(int error, const filch_task_options *options);
/* Records what the submitting call returned. True if it accepted the task. */
bool ticket_submitted(struct ticket *ticket, int error, const filch_task_options *options);
/* Call when a wait that covers the task has returned. True if it ran. */
bool ticket_check_ended(const struct ticket *ticket);

/* Tasks. The second returns its ticket. */
void ticket_run(void *arg);
void *ticket_run_async(void *arg);

/* True for 0, false for a refusal that this round allows; anything else fails. */
#define GRANTED(error) granted_at(error, __FILE__, __LINE__)
bool granted_at(int error, const char *file, int line);

/* Call when the pools are quiescent, and the second when they are destroyed. */
void ledger_audit(struct totals *totals);
void ledger_close(void);

#endif
