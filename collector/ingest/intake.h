/* Reads whole chunks from any number of shims' connections, without ever blocking.
 * Older connections are read first, so a stream's end is seen before the stream that its exec
 * started. A connection that sends anything but chunks is dropped. */
#ifndef PROF_INGEST_INTAKE_H
#define PROF_INGEST_INTAKE_H

#include "base/error.h"
#include "recording/chunk_reader.h"

struct intake;

typedef void intake_receiver(void *context, const struct chunk *chunk);

/* Comes before the chunks that a connection of a less trusted user sends under that stream id. */
typedef void intake_announcer(void *context, uint64_t stream_id, uint32_t uid);

/* NULL on failure. */
struct intake *intake_new(intake_receiver *receive, void *context, struct error *error);
void intake_free(struct intake *intake);

/* From now on, tells of every sender who is neither root nor prof's own user. */
void intake_announce_senders(struct intake *intake, intake_announcer *announce);

/* Readable whenever intake_read() has work. */
int intake_descriptor(const struct intake *intake);

/* Takes a connection that does not block. */
void intake_add(struct intake *intake, int connection);

/* Reads what each connection has by now. */
void intake_read(struct intake *intake);

/* Reads what was already sent, and closes every connection. It waits for no sender. */
void intake_drain(struct intake *intake);

#endif
