/* Writes the records that describe the process as a whole. For the helper thread only. */
#ifndef PROF_STREAM_PROCESS_RECORDS_H
#define PROF_STREAM_PROCESS_RECORDS_H

#include "stream/connection.h"

/* For a new process. */
void process_records_reset(void);

/* For a new helper thread, and for one that is about to exit. */
void process_records_open(void);
void process_records_close(void);

/* Opens a checkpoint: drops and notes are written again by the next status. */
void process_records_identity(uint64_t time_us);

void process_records_settings(uint64_t time_us, struct demand demand);

/* Writes the children that have started and ended since the last call. */
void process_records_children(void);

/* Ends a flush, with any drops and notes that are new. */
void process_records_status(uint64_t time_us);

void process_records_end(enum wire_end_reason reason, int status);

uint64_t process_records_resident_bytes(void);

/* The part of those that no file backs. */
uint64_t process_records_anonymous_bytes(void);

#endif
