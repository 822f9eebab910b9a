/* The example server on loopback, with its own service and with one on the mutex pool.
 *
 * Requests arrive at random, each on a connection that has none open, so a small one never stands
 * behind a blocking one of its own client. Times run from when a request was due to its reply.
 */
#include "../examples/server/server.h"
#include "support/percentile.h"
#include "support/pooling.h"
#include "support/system.h"
#include "support/threads.h"
#include "support/work.h"

#include <filch.h>

#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { CLIENTS = 64, WARM_UP_REQUESTS = 400, USUAL_REQUESTS = 2400, BLOCKING_PERCENT = 30 };
enum { MUTEX_THREADS = 32 };

#define MEAN_GAP_NS (250.0 * BENCH_US)
#define DEADLINE_NS (60 * BENCH_SECOND)
#define BLOCKING_REQUEST "sleep 5"
#define BLOCKING_REPLY "slept 5"

static bench_sample *current;
static const service *answerer;
static int listener, stop;
static uint16_t port;

static struct pollfd sockets[CLIENTS];
static struct {
    int64_t due; /* 0 if the client has no request open */
    uint64_t number;
} clients[CLIENTS];

static uint64_t warm_up, answered;
static double *small_us;
static size_t small_count;

static bool blocks(uint64_t number)
{
    return number > 0 && bench_hash(number) % 100 < BLOCKING_PERCENT;
}

static void connect_clients(void)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    for (int i = 0; i < CLIENTS; i++) {
        int made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        sockets[i] = (struct pollfd){bench_need_descriptor("socket", made), POLLIN};
        int failed = connect(sockets[i].fd, (struct sockaddr *)&address, sizeof address);
        bench_check("connect", failed ? errno : 0);
    }
}

/* Returns false if every client has a request open. */
static bool send_request(uint64_t number, int64_t due)
{
    int i = 0;
    while (i < CLIENTS && clients[i].due)
        i++;
    if (i == CLIENTS)
        return false;
    clients[i].due = due;
    clients[i].number = number;
    int sent = blocks(number) ? dprintf(sockets[i].fd, BLOCKING_REQUEST "\n")
                              : dprintf(sockets[i].fd, "echo %llu\n", (unsigned long long)number);
    bench_check("sending", sent < 0 ? errno : 0);
    return true;
}

static void receive_reply(int i)
{
    char reply[LINE_SIZE] = "", expected[LINE_SIZE] = BLOCKING_REPLY "\n";
    bench_check("read", read(sockets[i].fd, reply, sizeof reply - 1) < 0 ? errno : 0);
    uint64_t number = clients[i].number;
    if (!blocks(number)) {
        snprintf(expected, sizeof expected, "%llu\n", (unsigned long long)number);
        if (number >= warm_up)
            small_us[small_count++] = (double)(bench_now() - clients[i].due) / BENCH_US;
    }
    bench_expect("a reply being the right one", strcmp(reply, expected) == 0, true);
    clients[i].due = 0;
    answered++;
}

static void receive_replies(int64_t patience)
{
    struct timespec timeout = {patience / BENCH_SECOND, patience % BENCH_SECOND};
    bench_check("ppoll", ppoll(sockets, CLIENTS, &timeout, nullptr) < 0 ? errno : 0);
    for (int i = 0; i < CLIENTS; i++)
        if (sockets[i].revents)
            receive_reply(i);
}

static void run_clients(void)
{
    warm_up = bench_scaled(current, WARM_UP_REQUESTS) - 1;
    uint64_t count = warm_up + bench_scaled(current, USUAL_REQUESTS), sent = 0;
    small_us = bench_alloc(count, sizeof *small_us);
    connect_clients();
    prctl(PR_SET_TIMERSLACK, 1);
    bench_start(current);
    for (int64_t due = bench_now(); answered < count;) {
        int64_t left = due - bench_now();
        if (sent < count && left <= 0 && send_request(sent, due))
            due += bench_exponential(sent++, MEAN_GAP_NS);
        else
            receive_replies(sent < count && left > 0 ? left : BENCH_SECOND);
    }
    bench_stop(current);
    for (int i = 0; i < CLIENTS; i++)
        close(sockets[i].fd);
    bench_check("eventfd_write", eventfd_write(stop, 1) ? errno : 0);
    current->values[0] = bench_percentile(small_us, small_count, 50);
    current->values[1] = bench_percentile(small_us, small_count, 99);
    free(small_us);
}

static void play(size_t part)
{
    if (part == 0)
        server_run(answerer, listener, stop, DEADLINE_NS);
    else
        run_clients();
}

static void measure(bench_sample *sample, const service *chosen)
{
    current = sample;
    answerer = chosen;
    listener = server_listen(&port);
    stop = bench_need_descriptor("eventfd", eventfd(0, EFD_CLOEXEC));
    bench_on_threads(2, play);
    close(stop);
}

static void run_filch(bench_sample *sample)
{
    bench_size_default_pool(sample);
    measure(sample, &filch_service);
    BENCH_CHECK(filch_pool_shutdown(nullptr, FILCH_DRAIN, FILCH_FOREVER));
}

/* These clients need no order, deadline or cancellation, so the mutex pool's service has none. */
static void *mutex_pool;

static void mutex_serve(void *arg)
{
    request *asked = arg;
    if (strcmp(asked->line, BLOCKING_REQUEST) == 0) {
        bench_sleep(5 * BENCH_MS);
        snprintf(asked->line, LINE_SIZE, BLOCKING_REPLY);
    } else {
        memmove(asked->line, asked->line + strlen("echo "), LINE_SIZE - strlen("echo "));
    }
    server_reply(asked);
}

static void *mutex_open(int64_t deadline_ns)
{
    (void)deadline_ns;
    return mutex_pool;
}

static int mutex_submit(void *pool, request *asked)
{
    bench_mutex_pool.submit(pool, asked);
    return 0;
}

static void mutex_close(void *pool)
{
    (void)pool;
}

static void run_mutex(bench_sample *sample)
{
    static const service mutex_service = {mutex_open, mutex_submit, mutex_close};
    mutex_pool = bench_mutex_pool.create(&(bench_pool_config){mutex_serve, MUTEX_THREADS});
    measure(sample, &mutex_service);
    bench_mutex_pool.destroy(mutex_pool);
}

/* clang-format off */
BENCH_WORKLOAD(server,
    .name = "server",
    .family = "submission",
    .summary = "small requests to the epoll example; of 4,000 a second, 30% block 5 ms undeclared",
    .threads = {2},
    .metrics = {{"p50", "us"}, {"p99", "us"}},
    .targets = {{BENCH_RATIO, 1 / 1.05}},
    .entries = {{"filch", run_filch}, {"mutex", run_mutex, .note = "32 threads"}})
/* clang-format on */
