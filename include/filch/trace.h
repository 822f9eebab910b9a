/** @file
 * Timeline traces, in Chrome's trace-event JSON. Perfetto and `filch-trace` open them.
 *
 * A process has one trace at a time, which covers all its pools. Events are kept in memory, and a
 * pool's are written when it is destroyed, when the trace is stopped, or at exit. A forked child
 * does not inherit the trace.
 *
 * With `FILCH_TRACE=path` in the environment, the first pool starts a trace, and `FILCH_TRACE_MIB`
 * sets its buffer's size. `%p` in that path stands for the process id. A failure is reported on
 * standard error, and the program goes on. A setuid program ignores both variables.
 */
#ifndef FILCH_TRACE_H
#define FILCH_TRACE_H

#include <filch/base.h>

/** Options of a trace. Zero in any field means its default. */
typedef struct {
    /** The most memory that recorded events may take, rounded up to 64 KiB, which is what a thread
     * takes at a time. Later events are dropped, and the file says how many. An unnamed task needs
     * 48 bytes. Default 64 MiB. */
    size_t buffer_size;
} filch_trace_options;

/** Makes or empties the file at `path`, and starts recording.
 * @return 0; `-EINVAL`; `-EBUSY` if a trace is on, or another process is tracing to that file; or
 * the error of opening or writing it, such as `-ENOENT` or `-EACCES`. */
FILCH_API int filch_trace_start(const char *path, const filch_trace_options *options);

/** Stops recording, and writes and closes the file. Tasks go on meanwhile. The trace is over even
 * if this fails.
 * @return 0; `-EALREADY` if no trace is on; `-ENOMEM`; or the first error of writing the file, such
 * as `-ENOSPC`. */
FILCH_API int filch_trace_stop(void);

/** @cond */
FILCH_API int filch_trace_start_sized(const char *path, const filch_trace_options *options,
                                      size_t size);
#define filch_trace_start(...) filch_trace_start_sized(__VA_ARGS__, sizeof(filch_trace_options))
/** @endcond */

#endif
