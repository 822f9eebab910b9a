/* Acts: the pieces that random programs are made of. Each uses one part of the API, and checks it.
 */
#ifndef TORTURE_ACTS_H
#define TORTURE_ACTS_H

#include "ledger.h"

/* The most tasks that one act waits for. */
enum { MOST_CHILDREN = 8 };

/* Until the fuel is spent. */
void perform_acts(struct scope *scope);
/* Each once, with the scope's fuel. */
void perform_every_act(struct scope *scope);

/* From nothing to half a millisecond. */
int64_t brief_timeout(dice *d);

void act_submit(struct scope *scope);
void act_submit_with(struct scope *scope);
void act_flood(struct scope *scope);
void act_group(struct scope *scope);
void act_group_that_ends_itself(struct scope *scope);
void act_request(struct scope *scope);
void act_futures(struct scope *scope);
void act_chain(struct scope *scope);
void act_window(struct scope *scope);
void act_wait_under_lock(struct scope *scope);
void act_timed_parents(struct scope *scope);
void act_timer(struct scope *scope);
void act_periodic_timer(struct scope *scope);
void act_join(struct scope *scope);
void act_typed_forks(struct scope *scope);
void act_rendezvous(struct scope *scope);
void act_loop(struct scope *scope);
void act_reduce(struct scope *scope);
void act_sort(struct scope *scope);
void act_graph(struct scope *scope);
void act_pipeline(struct scope *scope);
void act_block(struct scope *scope);
void act_pause(struct scope *scope);
void act_resize(struct scope *scope);
void act_observe(struct scope *scope);
void act_dump(struct scope *scope);
void act_trace(struct scope *scope);

/* Like GRANTED, for an algorithm that may also stop with the calling task. */
bool completed(const struct scope *scope, int error);

/* Call when the pools are quiescent. */
void floods_audit(struct totals *totals);
uint64_t forks_take_count(void);

/* The scope for a body that the caller may run itself. Where the pool may refuse, it may run
 * outside any task. */
struct scope scope_for_run(struct scope *parent, unsigned pool);

#endif
