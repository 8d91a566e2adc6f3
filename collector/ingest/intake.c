#include "ingest/intake.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "ingest/inlet.h"

enum { BACKLOG_READ_BYTES = 256 << 10 };

struct connection {
    struct inlet inlet;
    uint32_t sender_uid; /* 0 unless it is to be announced. */
    bool is_announced;
    uint64_t announced_stream_id;
    uint64_t serial;
    size_t position; /* In the intake's list. */
    struct chunk_reader reader;
};

struct intake {
    int poller;
    intake_receiver *receive;
    intake_announcer *announce;
    void *context;
    uint64_t next_serial;
    ARRAY(struct connection *) connections;
    ARRAY(struct epoll_event) events;
    /* What a connection tears is never passed on, and shows as a gap in its stream's sequence. */
    struct losses torn;
};

struct intake *intake_new(intake_receiver *receive, void *context, struct error *error)
{
    int poller = epoll_create1(EPOLL_CLOEXEC);
    if (poller < 0) {
        error_set(error, "cannot watch for samples: %s", strerror(errno));
        error_advise(error, "Raise the limit on open files, with `ulimit -n`.");
        return NULL;
    }
    struct intake *intake = memory_zeroed(1, sizeof *intake);
    *intake = (struct intake){.poller = poller, .receive = receive, .context = context};
    return intake;
}

void intake_announce_senders(struct intake *intake, intake_announcer *announce)
{
    intake->announce = announce;
}

int intake_descriptor(const struct intake *intake)
{
    return intake->poller;
}

static void drop(struct intake *intake, struct connection *connection)
{
    struct connection *last = intake->connections.items[--intake->connections.count];
    intake->connections.items[connection->position] = last;
    last->position = connection->position;
    epoll_ctl(intake->poller, EPOLL_CTL_DEL, connection->inlet.socket, NULL);
    /* The caller may hold a copy, on which it must see the end. */
    shutdown(connection->inlet.socket, SHUT_RDWR);
    inlet_close(&connection->inlet);
    chunk_reader_free(&connection->reader);
    free(connection);
}

static uint32_t other_user_at(int descriptor)
{
    struct ucred peer = {.uid = SENDER_UID_SEVERAL};
    socklen_t length = sizeof peer;
    getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &length);
    return peer.uid == geteuid() ? 0 : peer.uid;
}

void intake_add(struct intake *intake, int descriptor)
{
    struct connection *connection = memory_zeroed(1, sizeof *connection);
    *connection =
        (struct connection){.inlet = inlet_over(descriptor),
                            .sender_uid = intake->announce ? other_user_at(descriptor) : 0,
                            .serial = intake->next_serial++,
                            .position = intake->connections.count,
                            .reader.losses = &intake->torn};
    array_push(&intake->connections, connection);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};
    if (epoll_ctl(intake->poller, EPOLL_CTL_ADD, descriptor, &event) != 0)
        drop(intake, connection);
}

static void receive(struct intake *intake, struct connection *connection, const struct chunk *chunk)
{
    uint64_t stream_id = chunk->header.stream_id;
    if (connection->sender_uid &&
        (!connection->is_announced || connection->announced_stream_id != stream_id))
        intake->announce(intake->context, stream_id, connection->sender_uid);
    connection->is_announced = true;
    connection->announced_stream_id = stream_id;
    intake->receive(intake->context, chunk);
}

/* False when the connection is finished. */
static bool pass_on(struct intake *intake, struct connection *connection, ssize_t got)
{
    if (got > 0)
        chunk_reader_fill(&connection->reader, (size_t)got);
    struct chunk chunk;
    enum chunk_result result;
    while ((result = chunk_reader_next(&connection->reader, got <= 0, &chunk)) == CHUNK_WHOLE)
        receive(intake, connection, &chunk);
    return got > 0 && result == CHUNK_WANTS_MORE;
}

/* Reads all that is queued now, backlogs included. False when the connection is finished. */
static bool read_queued(struct intake *intake, struct connection *connection)
{
    struct inlet *inlet = &connection->inlet;
    int queued_bytes = 0;
    ioctl(inlet->socket, FIONREAD, &queued_bytes);
    for (ssize_t left_bytes = queued_bytes > 0 ? queued_bytes : 1;
         left_bytes > 0 || inlet_is_in_backlog(inlet);) {
        bool is_in_backlog = inlet_is_in_backlog(inlet);
        size_t room_bytes = is_in_backlog ? BACKLOG_READ_BYTES : (size_t)left_bytes;
        ssize_t got =
            inlet_read(inlet, chunk_reader_room(&connection->reader, room_bytes), room_bytes);
        if (got < 0 && (errno == EAGAIN || errno == EINTR))
            return true;
        if (!pass_on(intake, connection, got))
            return false;
        left_bytes -= is_in_backlog ? 0 : got;
    }
    return true;
}

static int compare_age(const void *left, const void *right)
{
    const struct connection *first = ((const struct epoll_event *)left)->data.ptr;
    const struct connection *second = ((const struct epoll_event *)right)->data.ptr;
    return COMPARE(first->serial, second->serial);
}

static size_t read_ready(struct intake *intake)
{
    array_reserve(&intake->events, intake->connections.count + 1);
    int ready = epoll_wait(intake->poller, intake->events.items, (int)intake->events.capacity, 0);
    intake->events.count = ready > 0 ? (size_t)ready : 0;
    array_sort(&intake->events, compare_age);
    for (size_t i = 0; i < intake->events.count; i++) {
        struct connection *connection = intake->events.items[i].data.ptr;
        if (!read_queued(intake, connection))
            drop(intake, connection);
    }
    return intake->events.count;
}

void intake_read(struct intake *intake)
{
    read_ready(intake);
}

void intake_drain(struct intake *intake)
{
    for (size_t i = 0; i < intake->connections.count; i++)
        shutdown(intake->connections.items[i]->inlet.socket, SHUT_RD);
    while (read_ready(intake))
        continue;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    while (intake->connections.count)
        drop(intake, intake->connections.items[0]);
    array_free(&intake->connections);
    array_free(&intake->events);
    close(intake->poller);
    free(intake);
}
