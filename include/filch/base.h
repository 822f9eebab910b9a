/** @file
 * The version, the handle types and errors.
 *
 * Structs gain fields from release to release. So a call that takes one is a macro that passes the
 * struct's size to a function named `*_sized`, and a compiled program keeps working. The plain name
 * is a real symbol too, for foreign function interfaces: it takes the struct as it was when
 * that call first appeared.
 */
#ifndef FILCH_BASE_H
#define FILCH_BASE_H

#include <filch/impl/compiler.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILCH_VERSION_MAJOR 0 /**< The version of these headers: major, */
#define FILCH_VERSION_MINOR 2 /**< minor */
#define FILCH_VERSION_PATCH 0 /**< and patch. */

/** The timeout that never expires. */
#define FILCH_FOREVER INT64_MAX

typedef struct filch_pool filch_pool;       /**< Threads and the work queued for them. */
typedef struct filch_group filch_group;     /**< Tasks that are awaited or cancelled together. */
typedef struct filch_future filch_future;   /**< A result that may not be there yet. */
typedef struct filch_promise filch_promise; /**< The right to give a future its result. */
typedef struct filch_timer filch_timer;     /**< A delayed or periodic task. */

/** A task. */
typedef void (*filch_fn)(void *arg);

/** Describes an error that a filch call has returned, in words that also fit if it came from a task
 * of yours. `-FILCH_EEXPIRED` (`-ETIME` on Linux) is a task's or a group's own time-out, as opposed
 * to a wait's. The text is static, or `strerror`'s for an errno value with no meaning in filch. */
FILCH_API const char *filch_strerror(int error);

/** The version of the library that is linked, such as "0.2.0". */
FILCH_API const char *filch_version(void);

#endif
