/* The streams of one recording, and which process each belongs to. Private to this folder. */
#ifndef PROF_RECORDING_STREAMS_H
#define PROF_RECORDING_STREAMS_H

#include "recording/family.h"
#include "recording/stream.h"

/* What a collector outside a process's pid namespace knew it and its parent as. */
struct outer_pids {
    uint32_t process;
    uint32_t pid;
    uint32_t parent_pid;
};

/* Starts as all zeros but for `profile`, which is borrowed. */
struct streams {
    struct profile *profile;
    ARRAY(struct stream *) list;
    struct map by_id;
    struct map by_pid;            /* The latest, by pid and pid namespace. */
    uint32_t first_pid_namespace; /* Stands for any that a record does not give. */
    ARRAY(struct outer_pids) outer_pids;
    struct family family;
    struct cpu_peers peers;
    struct stand_ins stand_ins;
};

/* The index of a chunk's stream, which is added if it is new. */
uint32_t streams_find(struct streams *streams, const struct wire_chunk_header *header);

/* One of a shim's records. */
void streams_read_record(struct streams *streams, uint32_t index, uint64_t kind, struct cursor *in);

/* The collector's record of how a process ended. */
void streams_read_ending(struct streams *streams, struct cursor *in);

/* Adds the holes at the streams' two ends, once the family is settled. `is_launched` says that each
 * was meant to be read from its start. In stream_holes.c. */
void streams_find_holes(struct streams *streams, size_t first_process, bool is_launched);

/* Gives processes their outer pids. Records use the inner ones, so this comes last. */
void streams_use_outer_pids(struct streams *streams);

void streams_free(struct streams *streams);

#endif
