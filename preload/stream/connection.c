#include "stream/connection.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/compiler.h"
#include "base/message.h"
#include "base/sys.h"
#include "stream/socket.h"

/* A checkpoint can outrun any collector, so one that keeps reading is given a moment to make room.
 * Only the helper waits, never the target. */
enum { BACKLOG_BYTES = 512 << 10, PATIENCE_US = 20 * US_PER_MS, RECEIVE_BYTES = 256 };

void connection_open(struct connection *connection, int fd, enum connection_state state)
{
    *connection = (struct connection){.state = state, .fd = fd, .backlog = connection->backlog};
}

static void clear_backlog(struct connection *connection)
{
    if (connection->backlog_end)
        arena_clear(connection->backlog, BACKLOG_BYTES);
    connection->backlog_start = 0;
    connection->backlog_end = 0;
}

void connection_close(struct connection *connection)
{
    if (connection->state != CONNECTION_CLOSED)
        sys_close(&connection->fd);
    clear_backlog(connection);
    connection_open(connection, -1, CONNECTION_CLOSED);
}

bool connection_has_backlog(const struct connection *connection)
{
    return connection->backlog_start < connection->backlog_end;
}

/* `prof serve` reads only now and then, but wakes for a new connection. */
static void knock(struct connection *connection)
{
    if (!connection->knock_path || connection->has_knocked)
        return;
    int fd = socket_connect(connection->knock_path);
    sys_close(&fd);
    connection->has_knocked = true;
}

static size_t send_some(struct connection *connection, const uint8_t *bytes, size_t size_bytes)
{
    long sent = sys(SYS_sendto, connection->fd, bytes, size_bytes, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && sent != -EAGAIN) {
        message_debug("lost a collector: %s", message_cause(sent));
        connection_close(connection);
    }
    size_t sent_bytes = sent > 0 ? (size_t)sent : 0;
    connection->has_knocked &= sent_bytes == 0;
    if (sent_bytes < size_bytes)
        knock(connection);
    return sent_bytes;
}

void connection_drain(struct connection *connection, uint64_t deadline_us)
{
    while (connection_has_backlog(connection)) {
        size_t sent_bytes = send_some(connection, connection->backlog + connection->backlog_start,
                                      connection->backlog_end - connection->backlog_start);
        connection->backlog_start += sent_bytes;
        uint64_t now_us = clock_now_us();
        if (!connection_has_backlog(connection))
            break;
        if (now_us >= deadline_us)
            return;
        struct pollfd writable = {.fd = connection->fd, .events = POLLOUT};
        struct timespec timeout = clock_timespec(deadline_us - now_us);
        sys(SYS_ppoll, &writable, 1, &timeout, NULL);
    }
    clear_backlog(connection);
    if (connection->state == CONNECTION_LEAVING)
        connection_close(connection);
}

void connection_finish(struct connection *connection)
{
    connection->state = CONNECTION_LEAVING;
    connection->demand = (struct demand){0};
    connection->wants_detach = false;
    connection->fell_behind = false;
    connection_drain(connection, 0);
}

static bool make_room(struct connection *connection, size_t size_bytes)
{
    uint8_t *backlog = connection->backlog ? connection->backlog : arena_allocate(BACKLOG_BYTES);
    if (!backlog)
        return false;
    connection->backlog = backlog;
    if (connection->backlog_end + size_bytes <= BACKLOG_BYTES)
        return true;
    connection_drain(connection, clock_now_us() + PATIENCE_US);
    if (connection->state == CONNECTION_CLOSED)
        return false;
    connection->backlog_end -= connection->backlog_start;
    memmove(backlog, backlog + connection->backlog_start, connection->backlog_end);
    connection->backlog_start = 0;
    return connection->backlog_end + size_bytes <= BACKLOG_BYTES;
}

bool connection_send(struct connection *connection, const struct sealed_chunk *chunk)
{
    connection->wants_checkpoint &= !chunk->checkpoint;
    if (connection->state == CONNECTION_WAITING && chunk->checkpoint &&
        !connection_has_backlog(connection)) {
        if (connection->fell_behind)
            message_debug("a collector has caught up");
        connection->state = CONNECTION_CURRENT;
    }
    if (connection->state != CONNECTION_CURRENT)
        return false;

    size_t sent_bytes = 0;
    if (!connection_has_backlog(connection))
        sent_bytes = send_some(connection, chunk->bytes, chunk->size_bytes);
    if (connection->state == CONNECTION_CLOSED)
        return false;
    size_t left_bytes = chunk->size_bytes - sent_bytes;
    bool kept = left_bytes == 0 || make_room(connection, left_bytes);
    if (connection->state == CONNECTION_CLOSED)
        return false;
    if (!kept) {
        message_debug("a collector has stalled; dropping its samples until it catches up");
        connection->state = CONNECTION_WAITING;
        connection->fell_behind = true;
    } else if (left_bytes) {
        memcpy(connection->backlog + connection->backlog_end, chunk->bytes + sent_bytes,
               left_bytes);
        connection->backlog_end += left_bytes;
    }
    return kept;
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
