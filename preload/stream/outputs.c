#include "stream/outputs.h"

#include <poll.h>

#include "base/clock.h"
#include "base/drops.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "sample/gate.h"
#include "stream/answers.h"
#include "stream/recording_file.h"
#include "stream/socket.h"

enum {
    CONNECTIONS = 1 + CONTROL_MAX_COLLECTORS, /* The first is to PROF_COLLECTOR. */
    RECONNECT_US = US_PER_SECOND,
    LAST_DRAIN_US = 500 * US_PER_MS, /* Only for a backlog that cannot be handed over. */
    BLIND_WAIT_US = 20 * US_PER_MS,
    CATCH_UP_US = US_PER_SECOND /* Between checkpoints for a collector that keeps falling behind. */
};

static struct connection connections[CONNECTIONS];
static int file_fd;
static bool file_needs_checkpoint;
static int listener;
static uint64_t reconnect_us;
static uint64_t checkpoint_us;

struct demand outputs_own_demand(void)
{
    if (!gate_is_open(clock_now_us()))
        return (struct demand){.any = true, .is_paused = true};
    return (struct demand){true, false, target.settings.cpu_hz, target.settings.wall_hz, false};
}

static bool wants_own_collector(void)
{
    return target.settings.collector && target.settings.mode != SETTINGS_MODE_STANDBY &&
           connections[0].state == CONNECTION_CLOSED;
}

static void connect_to_own_collector(void)
{
    bool first_try = reconnect_us == 0;
    reconnect_us = clock_now_us() + RECONNECT_US;
    int fd = socket_connect(target.settings.collector);
    if (fd >= 0 || fd == -EAGAIN) {
        message_debug("streaming to %s", target.settings.collector);
        connection_open(&connections[0], fd, CONNECTION_WAITING);
        connections[0].path = target.settings.collector;
    } else if (first_try) {
        message_debug("no collector at %s: %s; trying again each second", target.settings.collector,
                      message_cause(fd));
    }
}

void outputs_open(void)
{
    for (int i = 0; i < CONNECTIONS; i++)
        connection_open(&connections[i], -1, CONNECTION_CLOSED);
    listener = -1;
    reconnect_us = 0;
    file_fd = target.file_path ? recording_file_open(target.file_path) : -1;
    file_needs_checkpoint = true;
    if (wants_own_collector())
        connect_to_own_collector();
}

void outputs_close(void)
{
    outputs_set_listening(false);
    for (int i = 0; i < CONNECTIONS; i++)
        connection_close(&connections[i]);
    sys_close(&file_fd);
}

void outputs_set_listening(bool listening)
{
    if (!listening)
        socket_stop_listening(&listener);
    else if (listener < 0)
        listener = socket_listen();
}

/* A client that connects and says nothing must not keep collectors out. */
static struct connection *choose_slot(void)
{
    struct connection *silent = NULL;
    for (int i = 1; i < CONNECTIONS; i++) {
        if (connections[i].state == CONNECTION_CLOSED)
            return &connections[i];
        if (connections[i].state == CONNECTION_SILENT && !silent)
            silent = &connections[i];
    }
    return silent;
}

static void accept_collector(void)
{
    int fd = socket_accept(listener);
    if (fd == -EMFILE || fd == -ENFILE) {
        message_debug("no collector can attach any more: %s", message_cause(fd));
        outputs_set_listening(false);
    }
    struct connection *connection = choose_slot();
    if (fd < 0)
        return;
    if (!connection) {
        socket_refuse(fd, CONTROL_REFUSED_FULL);
        return;
    }
    connection_close(connection);
    connection_open(connection, fd, CONNECTION_SILENT);
    message_debug("a collector connected");
    connection_receive(connection);
    answers_serve(connection);
}

void outputs_serve(int wake_fd, uint64_t timeout_us)
{
    enum { LISTENER, WAKE, FIRST_CONNECTION };
    struct pollfd watched[FIRST_CONNECTION + CONNECTIONS] = {{listener, POLLIN, 0},
                                                             {wake_fd, POLLIN, 0}};
    struct connection *owners[CONNECTIONS];
    int count = 0;
    for (int i = 0; i < CONNECTIONS; i++) {
        short events = connection_has_backlog(&connections[i]) ? POLLIN | POLLOUT : POLLIN;
        if (connections[i].state == CONNECTION_CLOSED)
            continue;
        watched[FIRST_CONNECTION + count] = (struct pollfd){connections[i].fd, events, 0};
        owners[count++] = &connections[i];
    }
    struct timespec timeout = clock_timespec(timeout_us);
    /* It fails if the target allows itself fewer descriptors than this. Do not spin on that. */
    if (sys(SYS_ppoll, watched, FIRST_CONNECTION + count,
            timeout_us == SYS_FOREVER ? NULL : &timeout, NULL) == -EINVAL)
        sys_sleep(LESSER(timeout_us, BLIND_WAIT_US));

    for (int i = 0; i < count; i++) {
        if (watched[FIRST_CONNECTION + i].revents & POLLOUT || owners[i]->fd < 0)
            connection_drain(owners[i], 0);
        if ((watched[FIRST_CONNECTION + i].revents & ~POLLOUT) && owners[i]->fd >= 0)
            connection_receive(owners[i]);
        answers_serve(owners[i]);
    }
    if (watched[LISTENER].revents)
        accept_collector();
    if (wants_own_collector() && clock_now_us() >= reconnect_us)
        connect_to_own_collector();
}

uint64_t outputs_deadline_us(void)
{
    return wants_own_collector() ? reconnect_us : SYS_FOREVER;
}

bool outputs_has_own(void)
{
    return file_fd >= 0 || (connections[0].state != CONNECTION_CLOSED &&
                            connections[0].state != CONNECTION_LEAVING);
}

void outputs_give_up_own(void)
{
    sys_close(&file_fd);
    target.file_path = NULL;
    target.settings.collector = NULL;
    if (connections[0].state != CONNECTION_CLOSED)
        connection_finish(&connections[0]);
}

struct demand outputs_demand(void)
{
    struct demand all = outputs_has_own() ? outputs_own_demand() : (struct demand){0};
    for (int i = 0; i < CONNECTIONS; i++) {
        struct demand one = connections[i].demand;
        all = (struct demand){all.any || one.any, all.fine_heap || one.fine_heap,
                              GREATER(all.cpu_hz, one.cpu_hz), GREATER(all.wall_hz, one.wall_hz),
                              all.is_paused && !one.any};
    }
    return all;
}

bool outputs_need_checkpoint(void)
{
    for (int i = 0; i < CONNECTIONS; i++) {
        const struct connection *connection = &connections[i];
        if (connection->wants_checkpoint && connection->state == CONNECTION_CURRENT &&
            clock_now_us() >= checkpoint_us + CATCH_UP_US)
            return true;
        if (connection_can_start(connection) &&
            (!connection->fell_behind || connection->is_ending ||
             clock_now_us() >= checkpoint_us + CATCH_UP_US))
            return true;
    }
    return file_fd >= 0 && file_needs_checkpoint;
}

bool outputs_want_scan(void)
{
    for (int i = 0; i < CONNECTIONS; i++) {
        if (connections[i].wants_scan && connections[i].state == CONNECTION_CURRENT)
            return true;
    }
    return false;
}

void outputs_scan_is_done(void)
{
    for (int i = 0; i < CONNECTIONS; i++)
        connections[i].wants_scan &= connections[i].state != CONNECTION_CURRENT;
}

bool outputs_want_detach(void)
{
    for (int i = 0; i < CONNECTIONS; i++) {
        if (connections[i].wants_detach)
            return true;
    }
    return false;
}

void outputs_detach(void)
{
    for (int i = 0; i < CONNECTIONS; i++) {
        if (connections[i].wants_detach)
            connection_finish(&connections[i]);
    }
}

void outputs_send(const struct sealed_chunk *chunk)
{
    bool delivered = false;
    bool missed = false;
    if (chunk->checkpoint) {
        checkpoint_us = clock_now_us();
        file_needs_checkpoint = false;
    }
    if (file_fd >= 0 && !file_needs_checkpoint) {
        delivered = recording_file_append(file_fd, chunk);
        if (!delivered) {
            sys_close(&file_fd);
            target.file_path = NULL;
        }
    }
    for (int i = 0; i < CONNECTIONS; i++) {
        bool sent = connection_send(&connections[i], chunk);
        delivered |= sent;
        missed |= !sent && connections[i].fell_behind;
    }
    /* Every reader sees this count, so it leaves out what some reader did get. One that missed a
     * chunk can tell from the sequence numbers. */
    if (missed && !delivered)
        drops_add(WIRE_DROP_OUTPUT_STALLED, chunk->samples);
}

void outputs_set_ending(bool is_ending)
{
    for (int i = 0; i < CONNECTIONS; i++)
        connections[i].is_ending = is_ending;
}

void outputs_hand_over(void)
{
    uint64_t deadline_us = clock_now_us() + LAST_DRAIN_US;
    for (int i = 0; i < CONNECTIONS; i++)
        connection_hand_over(&connections[i], deadline_us);
}
