/* Policy: how much is done at once, so that a shared line or a system call serves many tasks. */
#ifndef FILCH_POLICY_BATCHING_H
#define FILCH_POLICY_BATCHING_H

enum {
    /* What a worker adds to its own group's count at a time. Row: pipeline of filch-simulate. */
    GROUP_CREDIT = 32,
    /* A shutdown waits for one such part of a batch. Row: submit-batch, 4 producers. */
    TASKS_PER_NOTIFICATION = 256,
    /* Garbage that is worth a thread and a grace period, and the sweeps for which spare blocks are
     * kept. Row: backlog. */
    LEAST_SWEPT_BYTES = 512 * 1024,
    SWEEPS_PER_GENERATION = 3
};

/* Helpers of a loop finish together, and would queue for one count. Row: loop-rising of
 * filch-simulate. The model checker sets this lower. */
#ifndef SEATS_PER_TALLY
#define SEATS_PER_TALLY 16
#endif

#endif
