/** @file
 * The version, the handle types and errors.
 *
 * Structs gain fields from release to release. So a call that takes one is a macro that passes the
 * struct's size to a function named `*_sized`, and a compiled program keeps working. The plain name
 * is a real symbol too, for foreign function interfaces: it takes the struct as of version 0.1.
 */
#ifndef FILCH_BASE_H
#define FILCH_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILCH_VERSION_MAJOR 0 /**< The version of these headers: major, */
#define FILCH_VERSION_MINOR 1 /**< minor */
#define FILCH_VERSION_PATCH 0 /**< and patch. */

/** The timeout that never expires. */
#define FILCH_FOREVER INT64_MAX

/** @cond */
#ifdef __cplusplus
#define FILCH_IMPL_EXTERN extern "C"
#else
#define FILCH_IMPL_EXTERN extern
#endif
#define FILCH_API FILCH_IMPL_EXTERN __attribute__((visibility("default")))
/** @endcond */

typedef struct filch_pool filch_pool;       /**< Threads and the work queued for them. */
typedef struct filch_group filch_group;     /**< Tasks that are awaited or cancelled together. */
typedef struct filch_future filch_future;   /**< A result that may not be there yet. */
typedef struct filch_promise filch_promise; /**< The right to give a future its result. */
typedef struct filch_timer filch_timer;     /**< A delayed or periodic task. */

/** A task. */
typedef void (*filch_fn)(void *arg);

/** Says what `error`, as returned by a filch call, means here. The text is static. */
FILCH_API const char *filch_strerror(int error);

/** The version of the library that is linked, such as "0.1.0". */
FILCH_API const char *filch_version(void);

#endif
