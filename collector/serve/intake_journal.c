#include "serve/intake_journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "store/file.h"

enum {
    /* A first journal is short, so that the keeper opens the binaries while they are there. */
    FIRST_JOURNAL_US = 5 * SECOND_US,
    OVERDUE_US = 180 * SECOND_US,
    CLOCK_STEP_US = 10 * MILLISECOND_US,
    SAME_CLOCK_US = 60 * SECOND_US,
    FULL_JOURNAL_BYTES = 8 << 20,
    FEWEST_JOURNALS = 8, /* A full journal is at most this share of the store. */
    OVERFULL_JOURNAL_BYTES = 64 << 20
};

struct checkpoint {
    int64_t time_us;
    int64_t clock_offset_us;
    uint32_t pid;
};

/* Two readings of two clocks never quite agree, so only a real step is followed. */
static int64_t own_clock_offset_us(struct journals *journals)
{
    int64_t offset_us = clock_unix_us() - clock_now_us();
    if (llabs(offset_us - journals->clock_offset_us) > CLOCK_STEP_US)
        journals->clock_offset_us = offset_us;
    return journals->clock_offset_us;
}

static bool read_checkpoint(struct journals *journals, const struct chunk *chunk,
                            struct checkpoint *checkpoint)
{
    if (!(chunk->header.flags & WIRE_CHUNK_CHECKPOINT))
        return false;
    if (!journals->expanded)
        journals->expanded = memory_resize(NULL, WIRE_CHUNK_MAX_BYTES, 1);
    struct cursor in = chunk_payload(chunk, journals->expanded);
    in.base_us = (int64_t)cursor_at_most(&in, MAX_TIME_US);
    uint64_t kind = cursor_number(&in);
    struct cursor fields = cursor_part(&in, WIRE_CHUNK_MAX_BYTES);
    int64_t time_us = cursor_time(&fields);
    int64_t start_us = cursor_time(&fields);
    int64_t offset_us = cursor_amount(&fields) - start_us;
    /* The shim read the calendar once, perhaps before the machine slept. It is believed only if
     * its clock is not ours, as in a time namespace, and never about the future. */
    int64_t unix_us = clock_unix_us();
    if (llabs(time_us - clock_now_us()) < SAME_CLOCK_US)
        offset_us = own_clock_offset_us(journals);
    else if (time_us + offset_us > unix_us || time_us + offset_us <= 0)
        offset_us = unix_us - time_us;
    *checkpoint = (struct checkpoint){time_us + offset_us, offset_us, cursor_u32(&fields)};
    return kind == WIRE_PROCESS && !fields.failed;
}

static void add_store_record(struct journal *journal, enum store_record_kind kind, int64_t time_us)
{
    struct encoder out = {.stream_id = STORE_STREAM_ID, .sequence = kind != STORE_RECORD_CLOCK};
    if (kind != STORE_RECORD_STOP)
        encoder_time(&out, time_us);
    if (kind != STORE_RECORD_CUT)
        encoder_number(&out, journal->lapse);
    encoder_record(&out, kind);
    encoder_chunk(&out, 0);
    text_add_bytes(&journal->pending, out.chunks.bytes, out.chunks.length);
    encoder_free(&out);
}

static void give_up(struct journals *journals, struct journal *journal)
{
    struct error problem;
    store_fail(&problem, "store new samples in", journals->settings->folder);
    journals->settings->report(&problem);
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
    journal->lapse = HOLE_WRITE_FAILED;
}

static void finish(struct journals *journals, struct journal *journal, enum store_record_kind kind,
                   int64_t time_us)
{
    add_store_record(journal, kind, time_us);
    journal_flush(journals, journal);
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
}

static void open_journal(struct journals *journals, struct journal *journal,
                         struct checkpoint checkpoint)
{
    const struct store_file file = {.id = store_new_id(), .start_us = checkpoint.time_us};
    char *path = store_file_path(journals->settings->folder, &file);
    journal->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IRGRP);
    bool ok = journal->descriptor >= 0 && flock(journal->descriptor, LOCK_EX) == 0;
    if (!ok)
        give_up(journals, journal);
    free(path);
    if (!ok)
        return;
    int64_t period_us = store_levels[STORE_JOURNAL].period_us;
    int64_t left_us = period_us - checkpoint.time_us % period_us;
    journal->start_us = checkpoint.time_us;
    journal->clock_offset_us = checkpoint.clock_offset_us;
    journal->size_bytes = 0;
    journal->opened_us = clock_now_us();
    journal->due_us =
        journal->opened_us + (journal->has_had_one ? left_us : lesser(left_us, FIRST_JOURNAL_US));
    journal->has_had_one = true;
    add_store_record(journal, STORE_RECORD_CLOCK, checkpoint.clock_offset_us);
    journal->lapse = HOLE_NONE;
}

static bool is_due(const struct journals *journals, const struct journal *journal, int64_t now_us)
{
    int64_t full_bytes =
        lesser(FULL_JOURNAL_BYTES, journals->settings->max_size_bytes / FEWEST_JOURNALS);
    return now_us >= journal->due_us || journal->size_bytes >= full_bytes;
}

/* After an exec the journal goes on, because the new stream's clocks follow from the old one's. */
static bool ends_at(const struct journals *journals, const struct journal *journal,
                    const struct chunk *chunk, struct checkpoint checkpoint)
{
    int64_t period_us = store_levels[STORE_JOURNAL].period_us;
    return chunk->header.stream_id == journal->stream_id &&
           (is_due(journals, journal, clock_now_us()) ||
            checkpoint.time_us / period_us != journal->start_us / period_us);
}

void journal_add(struct journals *journals, struct journal *journal, const struct chunk *chunk)
{
    struct checkpoint checkpoint;
    if (read_checkpoint(journals, chunk, &checkpoint)) {
        if (checkpoint.pid != journal->pid)
            journal_close(journals, journal, HOLE_NOT_STORED);
        if (journal->descriptor >= 0 && ends_at(journals, journal, chunk, checkpoint))
            finish(journals, journal, STORE_RECORD_CUT,
                   checkpoint.time_us - checkpoint.clock_offset_us + journal->clock_offset_us);
        if (journal->descriptor < 0)
            open_journal(journals, journal, checkpoint);
        journal->pid = checkpoint.pid;
        journal->stream_id = chunk->header.stream_id;
    }
    if (journal->descriptor < 0)
        return;
    chunk = chunk_masker_apply(&journals->masker, chunk);
    text_add_bytes(&journal->pending, chunk->bytes, chunk->size_bytes);
}

void journal_flush(struct journals *journals, struct journal *journal)
{
    struct text *pending = &journal->pending;
    for (size_t done = 0; journal->descriptor >= 0 && done < pending->length;) {
        ssize_t written = write(journal->descriptor, pending->bytes + done, pending->length - done);
        if (written <= 0) {
            give_up(journals, journal);
            break;
        }
        done += (size_t)written;
        journal->size_bytes += written;
    }
    text_free(pending);
}

bool journal_wants_checkpoint(struct journals *journals, struct journal *journal, int64_t now_us)
{
    if (now_us > journal->opened_us + OVERDUE_US || journal->size_bytes > OVERFULL_JOURNAL_BYTES)
        journal_close(journals, journal, HOLE_NOT_STORED);
    return journal->descriptor < 0 || is_due(journals, journal, now_us);
}

void journal_close(struct journals *journals, struct journal *journal, enum hole_cause why)
{
    if (journal->descriptor < 0) {
        text_free(&journal->pending);
        return;
    }
    journal->lapse = why;
    finish(journals, journal, STORE_RECORD_STOP, 0);
}
