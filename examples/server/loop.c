/* The epoll loop: accepts clients, collects replies from other threads, and shuts down. */
#include "connection.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* Well within the usual limit of 1,024 open files. */
enum { MAX_CLIENTS = 900 };

/* The address of each is its tag in epoll. */
static int listening, stopping, grace_over, replies_ready;

static int poller;
static LIST_HEAD(, connection) connections;
static size_t client_count;

static pthread_mutex_t replies_lock = PTHREAD_MUTEX_INITIALIZER;
static request *replies, **replies_end = &replies;

static int must(int result, const char *call)
{
    if (result < 0)
        err(EXIT_FAILURE, "%s", call);
    return result;
}

static void watch(int operation, int descriptor, uint32_t events, void *tag)
{
    struct epoll_event event = {.events = events, .data.ptr = tag};
    must(epoll_ctl(poller, operation, descriptor, &event), "epoll_ctl");
}

int server_listen(uint16_t *port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = must(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket");
    must(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), "setsockopt");
    /* Accepted sockets inherit this. */
    must(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "setsockopt");
    must(bind(listener, (struct sockaddr *)&address, size), "bind");
    must(listen(listener, SOMAXCONN), "listen");
    must(getsockname(listener, (struct sockaddr *)&address, &size), "getsockname");
    *port = ntohs(address.sin_port);
    return listener;
}

/* The write is under the lock, since the loop may end as soon as it has the last reply. */
void server_reply(request *answered)
{
    answered->next = nullptr;
    pthread_mutex_lock(&replies_lock);
    if (!replies)
        must(eventfd_write(replies_ready, 1), "eventfd_write");
    *replies_end = answered;
    replies_end = &answered->next;
    pthread_mutex_unlock(&replies_lock);
}

/* May free the connection. */
static void attend(connection *client, bool hung_up)
{
    if (client->socket >= 0) {
        uint32_t events = hung_up ? 0 : connection_advance(client);
        if (!events) {
            watch(EPOLL_CTL_DEL, client->socket, 0, nullptr);
            connection_close(client);
        } else if (events != client->watched) {
            watch(EPOLL_CTL_MOD, client->socket, events, client);
        }
        client->watched = events;
    }
    if (client->socket < 0 && client->in_service == 0) {
        LIST_REMOVE(client, link);
        client_count--;
        free(client);
    }
}

static void collect_replies(void)
{
    pthread_mutex_lock(&replies_lock);
    must(eventfd_read(replies_ready, &(eventfd_t){}), "eventfd_read");
    request *next = replies;
    replies = nullptr;
    replies_end = &replies;
    pthread_mutex_unlock(&replies_lock);
    while (next) {
        request *answered = next;
        connection *client = answered->connection;
        next = answered->next;
        connection_take_reply(client, answered);
        attend(client, false);
    }
}

static void accept_client(const service *answerer, int64_t deadline_ns)
{
    int accepted = accept4(listening, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted < 0)
        return;
    connection *client = client_count < MAX_CLIENTS ? malloc(sizeof *client) : nullptr;
    void *session = client ? answerer->open(deadline_ns) : nullptr;
    if (!session) {
        free(client);
        close(accepted);
        return;
    }
    *client = (connection){accepted, answerer, session, .watched = EPOLLIN | EPOLLRDHUP};
    LIST_INSERT_HEAD(&connections, client, link);
    client_count++;
    watch(EPOLL_CTL_ADD, accepted, client->watched, client);
}

static void finish_clients(bool at_once)
{
    for (connection *client = LIST_FIRST(&connections), *next; client; client = next) {
        next = LIST_NEXT(client, link);
        client->finishing = true;
        attend(client, at_once);
    }
}

static void begin_shutdown(int64_t grace_ns)
{
    watch(EPOLL_CTL_DEL, stopping, 0, nullptr);
    watch(EPOLL_CTL_DEL, listening, 0, nullptr);
    close(listening);
    listening = -1;
    struct itimerspec grace = {.it_value = {grace_ns / 1000000000, grace_ns % 1000000000}};
    must(timerfd_settime(grace_over, 0, &grace, nullptr), "timerfd_settime");
    finish_clients(false);
}

void server_run(const service *answerer, int listener, int stop, int64_t deadline_ns)
{
    poller = must(epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
    listening = listener;
    stopping = stop;
    replies_ready = must(eventfd(0, EFD_CLOEXEC), "eventfd");
    grace_over = must(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create");
    watch(EPOLL_CTL_ADD, listening, EPOLLIN, &listening);
    watch(EPOLL_CTL_ADD, stopping, EPOLLIN, &stopping);
    watch(EPOLL_CTL_ADD, replies_ready, EPOLLIN, &replies_ready);
    watch(EPOLL_CTL_ADD, grace_over, EPOLLIN | EPOLLONESHOT, &grace_over);

    /* One event at a time, since handling one may free the connection of another. */
    while (listening >= 0 || client_count > 0) {
        struct epoll_event event;
        int ready = epoll_wait(poller, &event, 1, -1);
        if (ready < 0 && errno == EINTR)
            continue;
        must(ready, "epoll_wait");
        if (event.data.ptr == &listening)
            accept_client(answerer, deadline_ns);
        else if (event.data.ptr == &replies_ready)
            collect_replies();
        else if (event.data.ptr == &stopping)
            begin_shutdown(deadline_ns);
        else if (event.data.ptr == &grace_over)
            finish_clients(true);
        else
            attend(event.data.ptr, event.events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR));
    }
    close(grace_over);
    close(replies_ready);
    close(poller);
}
