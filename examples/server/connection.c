#include "connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

void connection_take_reply(connection *self, request *answered)
{
    self->in_service--;
    if (self->socket < 0) {
        free(answered);
        return;
    }
    answered->next = nullptr;
    *(self->first_reply ? &self->last_reply->next : &self->first_reply) = answered;
    self->last_reply = answered;
}

static void drop_first_reply(connection *self)
{
    request *first = self->first_reply;
    self->first_reply = first->next;
    self->sent = 0;
    free(first);
}

/* Returns 0 when all are sent, or an error: -EAGAIN if the socket is full. */
static int send_replies(connection *self)
{
    while (self->first_reply) {
        char text[LINE_SIZE];
        size_t length = strlen(self->first_reply->line);
        memcpy(text, self->first_reply->line, length);
        text[length++] = '\n';
        ssize_t sent = send(self->socket, text + self->sent, length - self->sent, MSG_NOSIGNAL);
        if (sent < 0)
            return -errno;
        self->sent += (size_t)sent;
        if (self->sent == length)
            drop_first_reply(self);
    }
    return 0;
}

/* Returns 0 when no whole line is left, or an error: -EAGAIN if the session is full. */
static int submit_lines(connection *self)
{
    for (;;) {
        const char *end = memchr(self->input, '\n', self->input_size);
        size_t length = end ? (size_t)(end - self->input) : self->input_size;
        if (length >= LINE_SIZE)
            return -EMSGSIZE;
        if (!end)
            return 0;
        request *asked = calloc(1, sizeof *asked);
        if (!asked)
            return -ENOMEM;
        memcpy(asked->line, self->input, length);
        asked->connection = self;
        int error = self->answerer->submit(self->session, asked);
        if (error) {
            free(asked);
            return error;
        }
        self->in_service++;
        self->input_size -= length + 1;
        memmove(self->input, end + 1, self->input_size);
    }
}

/* Reads once, so that no client can keep the loop to itself. Returns false if this one has gone. */
static bool receive(connection *self)
{
    size_t room = sizeof self->input - self->input_size;
    ssize_t got = recv(self->socket, self->input + self->input_size, room, 0);
    if (got > 0)
        self->input_size += (size_t)got;
    return got > 0 || (got < 0 && errno == EAGAIN);
}

/* Closing a socket with unread input would reset it, and the client could lose its last replies.
 * So this only ends the output, and discards the input until the client closes. */
static uint32_t finish(connection *self)
{
    if (self->in_service == 0)
        shutdown(self->socket, SHUT_WR);
    self->input_size = 0;
    return receive(self) ? EPOLLIN | EPOLLRDHUP : 0;
}

/* Back-pressure: while the socket or the session is full nothing is read, and TCP does the rest. */
uint32_t connection_advance(connection *self)
{
    int error = send_replies(self);
    if (error)
        return error == -EAGAIN ? EPOLLOUT | EPOLLRDHUP : 0;
    if (self->finishing)
        return finish(self);
    error = submit_lines(self);
    if (!error)
        error = receive(self) ? submit_lines(self) : -ECONNRESET;
    if (error)
        return error == -EAGAIN ? EPOLLRDHUP : 0;
    return EPOLLIN | EPOLLRDHUP;
}

void connection_close(connection *self)
{
    close(self->socket);
    self->socket = -1;
    self->answerer->close(self->session);
    while (self->first_reply)
        drop_first_reply(self);
}
