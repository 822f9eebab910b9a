/* An epoll server on loopback, with order per connection, deadlines, cancellation on disconnect,
 * back-pressure and graceful shutdown. service.c lists the requests, and client.py tries each.
 * A client that ends its output counts as gone, so it must read its replies first.
 *
 * usage: server DEADLINE_MS
 */
#include "server.h"

#include <filch.h>

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>

enum { LONGEST_DEADLINE_MS = 24 * 3600 * 1000 };

int main(int argc, char **argv)
{
    char *end = nullptr;
    int64_t deadline_ms = argc == 2 ? strtoll(argv[1], &end, 10) : 0;
    if (deadline_ms < 1 || deadline_ms > LONGEST_DEADLINE_MS || *end != '\0')
        errx(2, "usage: server DEADLINE_MS, from 1 to %d", LONGEST_DEADLINE_MS);

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    int stop = signalfd(-1, &signals, SFD_CLOEXEC);
    if (stop < 0)
        err(EXIT_FAILURE, "signalfd");

    int error = filch_default_pool_configure(&(filch_config){.name = "server"});
    if (error)
        errx(EXIT_FAILURE, "%s", filch_strerror(error));

    uint16_t port = 0;
    int listener = server_listen(&port);
    printf("listening on 127.0.0.1 port %u\n", port);
    fflush(stdout);
    server_run(&filch_service, listener, stop, deadline_ms * 1000000);
    return filch_pool_shutdown(nullptr, FILCH_DRAIN, FILCH_FOREVER) ? EXIT_FAILURE : EXIT_SUCCESS;
}
