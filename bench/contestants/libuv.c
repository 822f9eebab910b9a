/* libuv's one pool per process. Work is queued from an event loop and reports back to it, so each
 * submitting thread has a loop, and reuses the requests that come back.
 */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum { SUBMITS_PER_POLL = 1024 };

typedef struct {
    uv_loop_t loop;
    uv_work_t *spare; /* linked through `data` */
    unsigned submitted;
} producer;

static bench_fn task;
static thread_local producer *own;

static void *create(const bench_pool_config *config)
{
    char size[16];
    snprintf(size, sizeof size, "%u", config->threads);
    BENCH_CHECK(uv_os_setenv("UV_THREADPOOL_SIZE", size));
    task = config->task;
    return nullptr;
}

static void call_task(uv_work_t *request)
{
    task(request->data);
}

static void recycle(uv_work_t *request, int status)
{
    bench_check("libuv's task", status);
    request->data = own->spare;
    own->spare = request;
}

static void submit(void *pool, void *arg)
{
    (void)pool;
    if (!own) {
        own = bench_alloc(1, sizeof *own);
        BENCH_CHECK(uv_loop_init(&own->loop));
    }
    if (++own->submitted % SUBMITS_PER_POLL == 0)
        uv_run(&own->loop, UV_RUN_NOWAIT);

    uv_work_t *request = own->spare;
    if (request)
        own->spare = request->data;
    else
        request = bench_need("memory", malloc(sizeof *request));
    request->data = arg;
    BENCH_CHECK(uv_queue_work(&own->loop, request, call_task, recycle));
}

static void leave(void *pool)
{
    (void)pool;
    if (!own)
        return;
    uv_run(&own->loop, UV_RUN_DEFAULT);
    BENCH_CHECK(uv_loop_close(&own->loop));
    while (own->spare) {
        uv_work_t *request = own->spare;
        own->spare = request->data;
        free(request);
    }
    free(own);
    own = nullptr;
}

/* Its threads stay until the process ends. */
static void destroy(void *pool)
{
    (void)pool;
}

const bench_pool_ops bench_libuv_pool = {create, submit, destroy, .leave = leave};
