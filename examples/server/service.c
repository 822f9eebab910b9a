/* Answers requests on filch's default pool.
 *
 *   echo TEXT   replies TEXT
 *   sleep MS    blocks without telling the pool, as a database driver would
 *   primes N    counts the primes below N with a parallel loop
 */
#include "server.h"

#include <filch.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUEUED_PER_CONNECTION = 16, LONGEST_SLEEP_MS = 999 };

#define LARGEST_N 4000000000u

typedef struct {
    filch_group *requests;
    int64_t deadline_ns;
} session;

static void count_primes(void *total, size_t lo, size_t hi)
{
    size_t primes = 0;
    for (size_t number = lo; number < hi; number++) {
        size_t divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0)
            divisor++;
        primes += number >= 2 && divisor * divisor > number;
    }
    atomic_fetch_add((atomic_size_t *)total, primes);
}

/* Whether the line is this command with a number up to `most`. */
static bool is_command(const char *line, const char *command, size_t most, size_t *number)
{
    if (strncmp(line, command, strlen(command)) != 0)
        return false;
    const char *digits = line + strlen(command);
    char *end;
    *number = strtoul(digits, &end, 10);
    return end != digits && *end == '\0' && *number <= most;
}

static int answer(char *line, filch_group *deadline)
{
    size_t number;
    if (strncmp(line, "echo ", strlen("echo ")) == 0) {
        const char *text = line + strlen("echo ");
        memmove(line, text, strlen(text) + 1);
    } else if (is_command(line, "sleep ", LONGEST_SLEEP_MS, &number)) {
        usleep((useconds_t)number * 1000);
        snprintf(line, LINE_SIZE, "slept %zu", number);
    } else if (is_command(line, "primes ", LARGEST_N, &number)) {
        atomic_size_t primes = 0;
        filch_for_options options = {.group = deadline, .name = "primes"};
        int error = filch_for_with(nullptr, 0, number, count_primes, &primes, &options);
        snprintf(line, LINE_SIZE, "%zu", atomic_load(&primes));
        return error;
    } else {
        return -EINVAL;
    }
    return 0;
}

static const char *describe(int error)
{
    if (error == -EINVAL)
        return "bad request";
    return error == -FILCH_EEXPIRED ? "deadline passed" : filch_strerror(error);
}

static void serve(void *arg)
{
    request *asked = arg;
    int error = filch_group_status(asked->state); /* it may have expired in the queue */
    if (!error)
        error = answer(asked->line, asked->state);
    if (error)
        snprintf(asked->line, LINE_SIZE, "error: %s", describe(error));
}

/* Runs whether the request was served or cancelled. Nobody reads the reply to a cancelled one. */
static void finish(void *arg, int status)
{
    (void)status;
    request *asked = arg;
    filch_group_close(asked->state, nullptr);
    server_reply(asked);
}

/* A group per connection: its limit of 1 keeps the order, and its queue limit pushes back. */
static void *session_open(int64_t deadline_ns)
{
    filch_group_options options = {.limit = 1, .queue_limit = QUEUED_PER_CONNECTION};
    session *self = malloc(sizeof *self);
    if (!self || filch_group_create_with(nullptr, &self->requests, &options) != 0) {
        free(self);
        return nullptr;
    }
    self->deadline_ns = deadline_ns;
    return self;
}

/* A group per request too, which fails at the deadline or when the connection's is cancelled. */
static int session_submit(void *arg, request *asked)
{
    const session *self = arg;
    filch_group *deadline;
    filch_group_options nested = {.parent = self->requests, .timeout_ns = self->deadline_ns};
    int error = filch_group_create_with(nullptr, &deadline, &nested);
    if (error)
        return error;
    asked->state = deadline;
    filch_task_options options = {
        .group = self->requests, .name = "request", .no_wait = true, .done = finish};
    error = filch_submit_with(nullptr, serve, asked, &options);
    if (error)
        filch_group_close(deadline, nullptr);
    return error;
}

static void session_close(void *arg)
{
    session *self = arg;
    filch_group_cancel(self->requests);
    filch_group_close(self->requests, nullptr);
    free(self);
}

const service filch_service = {session_open, session_submit, session_close};
