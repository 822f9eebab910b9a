/** @file
 * filch: a lock-free work-stealing runtime. This header includes the whole C API.
 *
 * Rules that hold for every call:
 * - It returns 0 or a negative errno value; filch_strerror() explains each.
 * - A zeroed struct, or NULL in its place, means the defaults.
 * - A NULL pool means the pool of the calling task, or else the process's default pool.
 * - A timeout is in nanoseconds from now. Zero or less only polls; #FILCH_FOREVER never expires.
 * - Any thread may call it at any time, unless its description says otherwise. Only the dump is
 *   async-signal-safe, and no call is a cancellation point.
 * - A callback must return. If pthread_exit or pthread_cancel ends a thread inside one, the process
 *   aborts with a message. No callback may be left by longjmp or an exception.
 * - A callback may switch to another fiber, which may use filch too. Fork-joins and algorithms on
 * one thread must end in the reverse order of their starts, or the process aborts with a message.
 */
#ifndef FILCH_H
#define FILCH_H

#include <filch/base.h>
#include <filch/dump.h>
#include <filch/fork.h>
#include <filch/future.h>
#include <filch/graph.h>
#include <filch/group.h>
#include <filch/loop.h>
#include <filch/pipeline.h>
#include <filch/pool.h>
#include <filch/reduce.h>
#include <filch/scratch.h>
#include <filch/sort.h>
#include <filch/stats.h>
#include <filch/task.h>
#include <filch/timer.h>
#include <filch/trace.h>
#include <filch/typed.h>

#endif
