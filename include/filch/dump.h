/** @file
 * A dump of what a pool is doing, for when it hangs.
 */
#ifndef FILCH_DUMP_H
#define FILCH_DUMP_H

#include <filch/base.h>

/** Writes, as text for people, what each worker is running and waiting for, and what is queued.
 * Here a NULL `pool` means every pool of the process.
 *
 * It takes no lock, allocates nothing, stops no thread and keeps `errno`. So it works on a
 * deadlocked pool, in a signal handler (with 16 KiB of stack), and from a debugger:
 * `call (int)filch_pool_dump(0, 2)`.
 * @return 0; `-ESHUTDOWN` for a parent's pool in a forked child; or the error of writing to `fd`,
 * such as `-EBADF` or `-EPIPE`. */
FILCH_API int filch_pool_dump(filch_pool *pool, int fd);

#endif
