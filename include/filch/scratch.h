/** @file
 * Scratch: state that a task leases, uses alone, and returns.
 *
 * An array indexed by worker breaks when stand-ins and calling threads run tasks too, or when a
 * task waits and its thread runs another. A scratch makes a state whenever it finds none free, and
 * gives a thread the one it had last if it can. States keep their contents between leases.
 */
#ifndef FILCH_SCRATCH_H
#define FILCH_SCRATCH_H

#include <filch/base.h>

typedef struct filch_scratch filch_scratch; /**< A set of states of one size. */

/** Makes a scratch, with no states yet. A state is `size` zeroed bytes of the pool's memory, on its
 * own cache lines and aligned for any type of that size. `init` then prepares it, on the thread
 * that asked, and returns 0 or an error; `fini` undoes that. Either may be NULL.
 * On failure `*scratch` is NULL.
 * @return 0; `-EINVAL` for a zero or overflowing `size`; `-ENOMEM`; `-ESHUTDOWN`. */
FILCH_API int filch_scratch_create(filch_pool *pool, filch_scratch **scratch, size_t size,
                                   int (*init)(void *ctx, void *state),
                                   void (*fini)(void *ctx, void *state), void *ctx);

/** Leases a state that nobody else holds. It never waits for one. On failure `*state` is NULL.
 * @return 0; `-EINVAL`; `-ENOMEM`; the error of `init`. */
FILCH_API int filch_scratch_acquire(filch_scratch *scratch, void **state);

/** Returns a leased state, from any thread. NULL does nothing. */
FILCH_API void filch_scratch_release(filch_scratch *scratch, void *state);

/** Calls `visit` on each state in turn, on the calling thread, leasing it meanwhile.
 * @return 0; `-EBUSY` if a state was left out because it is leased; `-EINVAL`. */
FILCH_API int filch_scratch_visit(filch_scratch *scratch, void (*visit)(void *ctx, void *state),
                                  void *ctx);

/** Runs `fini` on each state and frees everything. No state may be in use. The scratch may outlive
 * its pool. */
FILCH_API void filch_scratch_destroy(filch_scratch *scratch);

#endif
