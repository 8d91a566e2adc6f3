/* Appends one process's chunks to the store, in a new journal each minute.
 * A journal must open with a checkpoint, so its owner asks the shim for one when it is due. */
#ifndef PROF_SERVE_INTAKE_JOURNAL_H
#define PROF_SERVE_INTAKE_JOURNAL_H

#include "profile/holes.h"
#include "recording/chunk_masker.h"
#include "store/keeper.h"

/* What all journals share. Starts as all zeros but for the settings. */
struct journals {
    const struct store_settings *settings;
    int64_t clock_offset_us; /* Unix time less monotonic time. */
    char *expanded;
    struct chunk_masker masker;
};

struct journal {
    int descriptor; /* -1 while chunks are dropped for want of a checkpoint. */
    uint32_t pid;
    uint64_t stream_id;
    int64_t start_us;
    int64_t clock_offset_us;
    int64_t size_bytes;
    int64_t opened_us; /* These two are monotonic. */
    int64_t due_us;
    bool has_had_one;
    enum hole_cause lapse; /* Why the next journal will not follow on from an earlier one. */
    struct text pending;
};

#define JOURNAL_NONE ((struct journal){.descriptor = -1, .lapse = HOLE_NOT_CONNECTED})

/* It is written at the next journal_flush(). */
void journal_add(struct journals *journals, struct journal *journal, const struct chunk *chunk);

/* A failure is reported, and the journal closed. */
void journal_flush(struct journals *journals, struct journal *journal);

/* Also closes one that is long overdue. */
bool journal_wants_checkpoint(struct journals *journals, struct journal *journal, int64_t now_us);

/* Records why no more of the process's data will follow in it. */
void journal_close(struct journals *journals, struct journal *journal, enum hole_cause why);

#endif
