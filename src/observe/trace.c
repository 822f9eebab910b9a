#include "observe/trace.h"

#include <filch/trace.h>
#include <unistd.h>

#include "base/sized.h"
#include "observe/environment.h"
#include "observe/timeline.h"
#include "platform/files.h"

enum { DEFAULT_BUFFER_SIZE = 64 << 20 };

static pthread_mutex_t trace_lock = PTHREAD_MUTEX_INITIALIZER;

/* Under the lock. */
static struct {
    bool is_on;
    bool has_read_environment;
    struct moment began;
    struct output out;
} trace;

/* Calls on files are cancellation points, which must not leave the lock held. */
static int lock(void)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&trace_lock);
    return cancel_state;
}

static void unlock(int cancel_state)
{
    pthread_mutex_unlock(&trace_lock);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

static void open_window(struct scheduler *pool, void *unused)
{
    (void)unused;
    if (!inspect_trace_window(pool)->is_attached)
        return;
    inspect_trace_window(pool)->from = (int64_t)(ticks_now() - trace.began.ticks);
    logs_forget_drops(pool);
    inspect_set_traced(pool, true);
}

/* A pool's events end here, although writing another pool's may take seconds. */
static void close_window(struct scheduler *pool, void *unused)
{
    (void)unused;
    inspect_set_traced(pool, false);
    inspect_trace_window(pool)->until = (int64_t)(ticks_now() - trace.began.ticks);
}

static void write_pool(struct scheduler *pool, void *unused)
{
    (void)unused;
    if (inspect_trace_window(pool)->is_attached)
        timeline_write(&trace.out, pool, trace.began);
}

static int start(const char *path, size_t buffer_size)
{
    static char buffer[64 * 1024];
    int file = trace.is_on ? -EBUSY : file_create(path);
    if (file < 0)
        return file;
    trace.out = (struct output){.file = file, .buffer = buffer, .capacity = sizeof buffer};
    chrome_open(&trace.out);
    if (trace.out.error) {
        close(file);
        return trace.out.error;
    }
    trace.is_on = true;
    trace.began = moment_now();
    event_logs_allow(((buffer_size ? buffer_size : DEFAULT_BUFFER_SIZE) - 1) / EVENT_CHUNK_SIZE +
                     1);
    inspect_each_pool(open_window, nullptr);
    return 0;
}

static int stop(void)
{
    if (!trace.is_on)
        return -EALREADY;
    inspect_each_pool(close_window, nullptr);
    inspect_each_pool(write_pool, nullptr);
    chrome_close(&trace.out);
    trace.is_on = false;
    int closing_error = close(trace.out.file) == 0 ? 0 : -errno;
    return trace.out.error ? trace.out.error : closing_error;
}

int filch_trace_start_sized(const char *path, const filch_trace_options *given, size_t size)
{
    filch_trace_options options;
    if (!path || !sized_read(&options, sizeof options, given, size))
        return -EINVAL;
    int held = lock();
    int error = start(path, options.buffer_size);
    unlock(held);
    return error;
}

int(filch_trace_start)(const char *path, const filch_trace_options *options)
{
    return filch_trace_start_sized(path, options, SIZE_THROUGH(filch_trace_options, buffer_size));
}

int filch_trace_stop(void)
{
    int held = lock();
    int error = stop();
    unlock(held);
    return error;
}

void trace_attach(struct scheduler *pool)
{
    int held = lock();
    if (!trace.has_read_environment && !trace.is_on)
        environment_start_trace(start);
    trace.has_read_environment = true;
    inspect_trace_window(pool)->is_attached = true;
    if (trace.is_on)
        open_window(pool, nullptr);
    unlock(held);
}

void trace_detach(struct scheduler *pool)
{
    int held = lock();
    if (trace.is_on && inspect_trace_window(pool)->is_attached) {
        close_window(pool, nullptr);
        write_pool(pool, nullptr);
        chrome_checkpoint(&trace.out);
    }
    inspect_trace_window(pool)->is_attached = false;
    logs_destroy(pool);
    unlock(held);
}

/* Runs after atexit's handlers and C++ destructors, which may still use pools. */
__attribute__((destructor)) static void stop_at_exit(void)
{
    int error = filch_trace_stop();
    if (error && error != -EALREADY)
        environment_complain("the trace", error);
}

/* The file and the pools stay the parent's, so the child needs nothing that the lock guarded. */
static void forget_in_child(void)
{
    if (trace.is_on)
        close(trace.out.file);
    trace.is_on = false;
    trace.has_read_environment &= !environment_traces_each_process();
    pthread_mutex_init(&trace_lock, nullptr);
}

__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(nullptr, nullptr, forget_in_child);
}
