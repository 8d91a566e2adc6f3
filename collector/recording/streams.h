/* The streams of one recording, and which process each belongs to. Private to this folder. */
#ifndef PROF_RECORDING_STREAMS_H
#define PROF_RECORDING_STREAMS_H

#include "recording/family.h"
#include "recording/stream.h"

/* Starts as all zeros but for `profile`, which is borrowed. */
struct streams {
    struct profile *profile;
    ARRAY(struct stream *) list;
    struct map by_id;
    struct map by_pid; /* The latest. */
    struct family family;
};

/* The index of a chunk's stream, which is added if it is new. */
uint32_t streams_find(struct streams *streams, const struct wire_chunk_header *header);

/* One of a shim's records. */
void streams_read_record(struct streams *streams, uint32_t index, uint64_t kind, struct cursor *in);

/* The collector's record of how a process ended. */
void streams_read_ending(struct streams *streams, struct cursor *in);

void streams_free(struct streams *streams);

#endif
