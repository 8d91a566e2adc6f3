/* One collector at the end of a socket: what it has yet to take, and what it has asked for.
 * For the helper thread only. */
#ifndef PROF_STREAM_CONNECTION_H
#define PROF_STREAM_CONNECTION_H

#include "stream/backlog.h"
#include "stream/chunk.h"
#include "wire/control.h"

enum connection_state {
    CONNECTION_CLOSED,
    CONNECTION_SILENT,  /* Accepted, but it has not asked to attach. */
    CONNECTION_WAITING, /* For a checkpoint: it is new, or it missed a chunk. */
    CONNECTION_CURRENT,
    CONNECTION_LEAVING /* It is hung up on once it has taken its backlog. */
};

/* What collectors ask for, taken together. */
struct demand {
    bool any;
    bool fine_heap;
    uint32_t cpu_hz;
    uint32_t wall_hz;
    bool is_paused; /* The program has stopped sampling, and no collector has asked for it. */
};

struct connection {
    enum connection_state state;
    int fd; /* Negative until the collector's queue has room for a new connection. */
    struct demand demand;
    bool wants_scan;
    bool wants_detach;
    bool wants_checkpoint;
    bool fell_behind;
    bool is_ending;   /* The stream's last chunks may pass the usual bound on the backlog. */
    bool has_knocked; /* Since the socket last took anything. */
    const char *path; /* Where the collector listens, or NULL if it came to us. Borrowed. */
    struct control_message question; /* Its kind is 0 unless one awaits its answer. */
    struct backlog backlog;
    size_t handed_over_bytes; /* Since the socket last took anything. */
    uint8_t message[sizeof(struct control_message)];
    size_t message_bytes;
};

void connection_open(struct connection *connection, int fd, enum connection_state state);
void connection_close(struct connection *connection);

/* Sends nothing new, and closes once the backlog has been handed over or taken. */
void connection_finish(struct connection *connection);

/* False if the collector did not get the chunk, now or in its backlog. */
bool connection_send(struct connection *connection, const struct sealed_chunk *chunk);

bool connection_has_backlog(const struct connection *connection);

/* Sends what the collector will take before the deadline. */
void connection_drain(struct connection *connection, uint64_t deadline_us);

/* Gives the collector the whole backlog at once, even if it is not reading. Where the limits of the
 * process forbid that, it drains until the deadline. */
void connection_hand_over(struct connection *connection, uint64_t deadline_us);

/* Whether a checkpoint, written now, would bring a waiting collector up to date. */
bool connection_can_start(const struct connection *connection);

/* Reads what the collector has sent. It closes the connection on anything but messages. */
void connection_receive(struct connection *connection);

/* Takes in bytes from the collector. False at the first that are not a message. */
bool connection_parse(struct connection *connection, const uint8_t *bytes, size_t size_bytes);

#endif
