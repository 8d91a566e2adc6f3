/* Streams a running process and its descendants, new ones too, into a recorder.
 * The caller drives it with attachment_wait(). Whatever becomes of prof, the shims go back to what
 * they were doing when their connections close. */
#ifndef PROF_INGEST_ATTACHMENT_H
#define PROF_INGEST_ATTACHMENT_H

#include "ingest/approach.h"
#include "ingest/recorder.h"

struct attachment;

struct attachment_counts {
    size_t alive;     /* Processes that have not ended. */
    size_t connected; /* Of those, the ones whose shim is still on the line. */
    size_t scanning;  /* Of those, the ones from which a scan is still expected. */
    size_t missed;    /* Descendants whose shim refused, or never answered. */
    size_t unscanned; /* Processes that were asked for a scan, and gave none. */
};

/* Takes the approach's link, and borrows the recorder. NULL on failure. */
struct attachment *attachment_new(struct approach *approach, struct recorder *recorder,
                                  struct error *error);
void attachment_free(struct attachment *attachment);

/* Does what is due, after waiting at most 50 ms for data or for one of the caller's descriptors to
 * be readable. Those may be -1. */
void attachment_wait(struct attachment *attachment, int descriptor, int other_descriptor);

struct attachment_counts attachment_count(const struct attachment *attachment);

/* Each sends its message to every shim. No process is taken in after either. */
void attachment_scan(struct attachment *attachment);
void attachment_detach(struct attachment *attachment);

/* Reads what was already sent, hangs up, and records that the living were left running. */
void attachment_finish(struct attachment *attachment);

/* Hangs up and connects again, so that every stream starts over with a checkpoint. The recorder
 * must be given a new profile before the next wait. */
void attachment_start_over(struct attachment *attachment);

#endif
