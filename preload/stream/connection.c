#include "stream/connection.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/compiler.h"
#include "base/message.h"
#include "base/sys.h"
#include "stream/socket.h"

enum {
    MAX_BACKLOG_BYTES = CONTROL_HANDOVER_MAX_BYTES / 2,
    /* For a collector to make room in a full backlog. Only the helper waits, never the target. */
    PATIENCE_US = 250 * US_PER_MS,
    RETRY_US = 5 * US_PER_MS,
    RECEIVE_BYTES = 256
};

void connection_open(struct connection *connection, int fd, enum connection_state state)
{
    *connection =
        (struct connection){.state = state, .fd = fd, .backlog.memory = connection->backlog.memory};
}

void connection_close(struct connection *connection)
{
    if (connection->state != CONNECTION_CLOSED)
        sys_close(&connection->fd);
    backlog_clear(&connection->backlog);
    connection_open(connection, -1, CONNECTION_CLOSED);
}

bool connection_has_backlog(const struct connection *connection)
{
    return backlog_bytes(&connection->backlog) > 0;
}

static void close_if_lost(struct connection *connection, long result)
{
    if (result >= 0 || result == -EAGAIN)
        return;
    message_debug("lost a collector: %s", message_cause(result));
    connection_close(connection);
}

static bool ensure_connected(struct connection *connection)
{
    if (connection->fd < 0 && connection->path) {
        connection->fd = socket_connect(connection->path);
        close_if_lost(connection, connection->fd);
    }
    return connection->fd >= 0;
}

/* `prof serve` reads only now and then, but wakes for a new connection. */
static void knock(struct connection *connection)
{
    if (!connection->path || connection->has_knocked)
        return;
    int fd = socket_connect(connection->path);
    sys_close(&fd);
    connection->has_knocked = true;
}

static size_t send_some(struct connection *connection, const uint8_t *bytes, size_t size_bytes)
{
    if (!ensure_connected(connection))
        return 0;
    long sent = sys(SYS_sendto, connection->fd, bytes, size_bytes, MSG_NOSIGNAL | MSG_DONTWAIT);
    close_if_lost(connection, sent);
    size_t sent_bytes = sent > 0 ? (size_t)sent : 0;
    if (sent_bytes) {
        connection->has_knocked = false;
        connection->handed_over_bytes = 0;
    }
    if (sent_bytes < size_bytes)
        knock(connection);
    return sent_bytes;
}

static void send_backlog(struct connection *connection)
{
    for (size_t sent_bytes = 1; sent_bytes && connection_has_backlog(connection);) {
        const uint8_t *bytes;
        size_t size_bytes = backlog_peek(&connection->backlog, &bytes);
        sent_bytes = send_some(connection, bytes, size_bytes);
        backlog_remove(&connection->backlog, sent_bytes);
    }
}

/* False once the deadline has passed. Room in a collector's queue cannot be polled for. */
static bool wait_for_room(const struct connection *connection, uint64_t deadline_us)
{
    uint64_t now_us = clock_now_us();
    if (now_us >= deadline_us)
        return false;
    struct pollfd writable = {.fd = connection->fd, .events = POLLOUT};
    struct timespec timeout = clock_timespec(connection->fd < 0 ? RETRY_US : deadline_us - now_us);
    if (sys(SYS_ppoll, &writable, 1, &timeout, NULL) < 0)
        sys_sleep(RETRY_US);
    return true;
}

void connection_drain(struct connection *connection, uint64_t deadline_us)
{
    do
        send_backlog(connection);
    while (connection_has_backlog(connection) && wait_for_room(connection, deadline_us));
    if (connection->state == CONNECTION_LEAVING && !connection_has_backlog(connection))
        connection_close(connection);
}

static void pass_backlog(struct connection *connection)
{
    uint8_t first_byte = 0;
    size_t size_bytes = backlog_bytes(&connection->backlog);
    int file = backlog_seal(&connection->backlog, &first_byte);
    if (file < 0 || !socket_send_descriptor(connection->fd, first_byte, file))
        return;
    message_debug("handed %ld bytes over to a collector that is behind", (long)size_bytes);
    connection->handed_over_bytes += size_bytes;
    backlog_clear(&connection->backlog);
}

/* The socket is full, so it is enlarged for a moment. The kernel doubles the size that it is given,
 * after holding it to a limit of its own. */
static void hand_over_when_full(struct connection *connection)
{
    int usual_bytes = 0;
    socklen_t length = sizeof usual_bytes;
    sys(SYS_getsockopt, connection->fd, SOL_SOCKET, SO_SNDBUF, &usual_bytes, &length);
    sys(SYS_setsockopt, connection->fd, SOL_SOCKET, SO_SNDBUF, &(int){INT_MAX}, sizeof(int));
    pass_backlog(connection);
    send_backlog(connection);
    sys(SYS_setsockopt, connection->fd, SOL_SOCKET, SO_SNDBUF, &(int){usual_bytes / 2},
        sizeof(int));
}

void connection_hand_over(struct connection *connection, uint64_t deadline_us)
{
    while (connection_has_backlog(connection) && !ensure_connected(connection) &&
           wait_for_room(connection, deadline_us))
        continue;
    send_backlog(connection);
    if (connection_has_backlog(connection) && connection->fd >= 0)
        hand_over_when_full(connection);
    connection_drain(connection, deadline_us);
}

void connection_finish(struct connection *connection)
{
    connection->state = CONNECTION_LEAVING;
    connection->demand = (struct demand){0};
    connection->wants_detach = false;
    connection->fell_behind = false;
    connection_hand_over(connection, 0);
}

bool connection_can_start(const struct connection *connection)
{
    return connection->state == CONNECTION_WAITING &&
           (connection->is_ending || !connection_has_backlog(connection));
}

static bool send_or_keep(struct connection *connection, const struct sealed_chunk *chunk)
{
    send_backlog(connection);
    size_t sent_bytes = 0;
    if (!connection_has_backlog(connection))
        sent_bytes = send_some(connection, chunk->bytes, chunk->size_bytes);
    size_t left_bytes = chunk->size_bytes - sent_bytes;
    size_t held_bytes = connection->handed_over_bytes + backlog_bytes(&connection->backlog);
    size_t max_bytes = connection->is_ending ? CONTROL_HANDOVER_MAX_BYTES : MAX_BACKLOG_BYTES;
    return left_bytes == 0 ||
           (connection->state != CONNECTION_CLOSED && held_bytes + left_bytes <= max_bytes &&
            backlog_add(&connection->backlog, chunk->bytes + sent_bytes, left_bytes));
}

bool connection_send(struct connection *connection, const struct sealed_chunk *chunk)
{
    connection->wants_checkpoint &= !chunk->checkpoint;
    if (chunk->checkpoint && connection_can_start(connection)) {
        if (connection->fell_behind && !connection->is_ending)
            message_debug("a collector has caught up");
        connection->state = CONNECTION_CURRENT;
    }
    if (connection->state != CONNECTION_CURRENT)
        return false;

    uint64_t deadline_us = clock_now_us() + PATIENCE_US;
    for (bool may_hand_over = connection->is_ending; !send_or_keep(connection, chunk);
         may_hand_over = false) {
        if (connection->state == CONNECTION_CLOSED)
            return false;
        if (may_hand_over && connection_has_backlog(connection)) {
            connection_hand_over(connection, 0);
            continue;
        }
        /* With no memory for a backlog, part of the chunk may have gone, and must not go again. */
        if (!connection->backlog.memory || !wait_for_room(connection, deadline_us)) {
            message_debug("a collector has stalled; dropping its samples until it catches up");
            connection->state = CONNECTION_WAITING;
            connection->fell_behind = true;
            return false;
        }
    }
    return true;
}

static bool obey(struct connection *connection, const struct control_message *message)
{
    if (message->marker != CONTROL_MARKER || message->cpu_hz > CONTROL_MAX_HZ ||
        message->wall_hz > CONTROL_MAX_HZ)
        return false;
    if (connection->state == CONNECTION_LEAVING)
        return true;
    connection->wants_detach |= message->kind == CONTROL_DETACH;
    connection->wants_checkpoint |= message->kind == CONTROL_CHECKPOINT;
    if (message->kind == CONTROL_ATTACH) {
        connection->demand = (struct demand){true, message->flags & CONTROL_FINE_HEAP,
                                             message->cpu_hz, message->wall_hz, false};
        if (connection->state == CONNECTION_SILENT)
            connection->state = CONNECTION_WAITING;
    }
    if (message->kind == CONTROL_SCAN && connection->state != CONNECTION_SILENT)
        connection->wants_scan = true;
    if (message->kind == CONTROL_DESCRIBE || message->kind == CONTROL_LEND_MODULE)
        connection->question = *message;
    return true;
}

bool connection_parse(struct connection *connection, const uint8_t *bytes, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i++) {
        struct control_message message;
        connection->message[connection->message_bytes++] = bytes[i];
        if (connection->message_bytes < sizeof message)
            continue;
        connection->message_bytes = 0;
        memcpy(&message, connection->message, sizeof message);
        if (!obey(connection, &message))
            return false;
    }
    return true;
}

void connection_receive(struct connection *connection)
{
    uint8_t bytes[RECEIVE_BYTES] = {0};
    long received = sys(SYS_recvfrom, connection->fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (received == -EAGAIN ||
        (received > 0 && connection_parse(connection, bytes, (size_t)received)))
        return;
    message_debug(received > 0 ? "hung up on a collector that sent garbage" : "a collector left");
    connection_close(connection);
}
