/* The stream that is being written: records go in, and chunks go to the outputs.
 * For the helper thread only. */
#ifndef PROF_STREAM_WRITER_H
#define PROF_STREAM_WRITER_H

#include "sample/cpu.h"
#include "stream/chunk.h"

/* Starts a new stream, at sequence number 0. */
void writer_reset(void);

/* Sends what is pending. The next chunk opens a checkpoint, and needs nothing defined before. */
void writer_begin_checkpoint(void);

/* Add the fields to the chunk that this returns, then call writer_end_record().
 * A record's stack and module ids must be fetched first, since that writes records too. */
struct chunk *writer_begin_record(enum wire_record_kind kind);
void writer_end_record(void);

/* Gives the next CPU or wall sample these ids, if there are any. */
void writer_add_trace(const struct trace_ids *ids);

/* Samples that follow one another share a record. */
void writer_add_cpu(uint32_t thread_id, uint64_t time_us, uint32_t stack, struct cpu_weight weight);

void writer_flush(void);

#endif
