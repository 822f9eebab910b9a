/* One client: its unread lines and its unsent replies. Only the loop's thread uses this. */
#ifndef CONNECTION_H
#define CONNECTION_H

#include "server.h"

#include <stddef.h>
#include <sys/queue.h>

typedef struct connection {
    int socket; /* -1 once the client has gone */
    const service *answerer;
    void *session;
    size_t in_service; /* requests that have not come back */
    bool finishing;    /* takes no more requests */

    char input[4 * LINE_SIZE];
    size_t input_size;
    request *first_reply, *last_reply;
    size_t sent; /* of the first reply */

    uint32_t watched; /* its epoll events */
    LIST_ENTRY(connection) link;
} connection;

/* Queues a reply that the service has handed back. */
void connection_take_reply(connection *self, request *answered);

/* Sends, submits and reads what it can without waiting. Returns the epoll events that would let it
 * go on, or 0 if it should be closed. */
uint32_t connection_advance(connection *self);

/* Closes the socket and the session. The connection may be freed once nothing is in service. */
void connection_close(connection *self);

#endif
