/* A server of lines in two parts: an epoll loop that owns the sockets and never blocks, and a
 * service that answers requests on other threads. service.c is the part that uses filch. */
#ifndef SERVER_H
#define SERVER_H

#include <stdint.h>

enum { LINE_SIZE = 256 };

typedef struct request {
    char line[LINE_SIZE]; /* without its newline; the service overwrites it with the reply */
    void *state;          /* the service's */
    struct connection *connection;
    struct request *next;
} request;

/* The loop calls these, so none may wait. */
typedef struct {
    /* Makes the session of a new connection, or returns NULL. */
    void *(*open)(int64_t deadline_ns);
    /* Returns 0, and calls server_reply later, in the order of submission; or -EAGAIN if the
     * session must answer something first; or another error. */
    int (*submit)(void *session, request *asked);
    /* The client has gone. What was submitted still comes back, answered or not. */
    void (*close)(void *session);
} service;

extern const service filch_service;

/* Listens on 127.0.0.1, on any free port if `*port` is 0. Returns the socket. */
int server_listen(uint16_t *port);

/* Serves until `stop` can be read. Then it closes the listener, takes no more requests, and gives
 * the clients `deadline_ns` to collect their replies. */
void server_run(const service *answerer, int listener, int stop, int64_t deadline_ns);

/* Hands a request back to the loop, from any thread. */
void server_reply(request *answered);

#endif
