/** @file
 * The interface of C-Thread-Pool, on filch. Link `filch-thpool` in place of thpool.c.
 *
 * Any thread may make any call, a job included, except where stated. Nothing is printed, no signal
 * is used, and pools do not affect each other. A NULL pool is ignored, or gives an error.
 */
#ifndef FILCH_THPOOL_H
#define FILCH_THPOOL_H

#ifdef __cplusplus
extern "C" {
#endif

/** A fixed number of threads and one queue of jobs. */
typedef struct thpool_ *threadpool;

/** Starts `num_threads` threads, from 1 to 8,192. All of them can block in jobs at once.
 * @return The pool; or NULL, with `errno` set, for a bad count or if the system refuses. */
threadpool thpool_init(int num_threads);

/** Queues `fn(arg)`. Jobs start in the order of these calls, and the queue has no limit.
 * @return 0; or -1, with `errno` set, for a NULL argument or with no memory. */
int thpool_add_work(threadpool pool, void (*fn)(void *), void *arg);

/** Waits until no job is queued or running, and makes what the jobs wrote visible. It runs no job.
 * From a job of this pool, where that moment could never come, it returns at once. */
void thpool_wait(threadpool pool);

/** Starts no more jobs until thpool_resume(). Running jobs go on, and jobs can still be added. */
void thpool_pause(threadpool pool);

/** Ends a pause, if there is one. */
void thpool_resume(threadpool pool);

/** Drops the queued jobs, waits for the running ones, and frees the pool. Call thpool_wait() first
 * to have every job run. From a job of this pool it does nothing. */
void thpool_destroy(threadpool pool);

/** How many threads are in a job now. */
int thpool_num_threads_working(threadpool pool);

#ifdef __cplusplus
}
#endif

#endif
