#include "store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "recording/decoder.h"
#include "recording/digest.h"
#include "recording/file.h"
#include "store/journal_times.h"

enum { READ_BYTES = 64 * 1024, CHUNK_SOURCES = 4096 };

struct reading {
    struct store_head *head;
    struct decoder *decoder; /* NULL to stop after the head. */
    struct journal_ends ends;
    char *expanded;
};

static void read_store_record(struct reading *reading, uint64_t kind, struct cursor *in)
{
    struct store_head *head = reading->head;
    if (kind == STORE_RECORD_CLOCK) {
        reading->ends.clock_offset_us = cursor_time(in);
        reading->ends.before = cursor_has_more(in) ? hole_cause_of(cursor_number(in)) : HOLE_NONE;
    } else if (kind == STORE_RECORD_CUT) {
        reading->ends.cut_us = cursor_time(in);
    } else if (kind == STORE_RECORD_STOP) {
        reading->ends.stop = hole_cause_of(cursor_number(in));
    } else if (kind == STORE_RECORD_SLICE && !head->service) {
        head->file.level = cursor_at_most(in, STORE_LEVELS - 1);
        head->file.end_us = cursor_time(in);
        struct bytes service = cursor_string(in);
        if (!in->failed && head->file.level != STORE_JOURNAL)
            head->service = memory_copy_start(service.start, service.length);
    } else if (kind == STORE_RECORD_SOURCE) {
        struct store_file source = {.id = (int64_t)cursor_at_most(in, INT64_MAX)};
        source.level = cursor_at_most(in, STORE_LEVELS - 1);
        if (!in->failed && source.level < head->file.level)
            array_push(&head->sources.list, source);
    } else if (kind == STORE_RECORD_TOTALS && !reading->decoder) {
        array_push(&head->totals, (struct text){0});
        text_add_bytes(array_last(&head->totals), in->next, (size_t)(in->end - in->next));
    }
}

static void read_store_chunk(struct reading *reading, const struct chunk *chunk)
{
    struct cursor in = chunk_payload(chunk, reading->expanded);
    cursor_number(&in); /* The base time, which is 0. */
    while (cursor_has_more(&in)) {
        uint64_t kind = cursor_number(&in);
        struct cursor fields = cursor_part(&in, WIRE_CHUNK_MAX_BYTES);
        read_store_record(reading, kind, &fields);
    }
}

static enum store_outcome damaged(const char *path, const char *how, struct error *error)
{
    char *cause = memory_copy_string(how);
    error_set(error, "%s is damaged: %s", path, cause);
    error_advise(error, "The rest of the store is read without it.");
    free(cause);
    return STORE_DAMAGED;
}

static enum store_outcome read_chunks(struct reading *reading, struct chunk_reader *reader,
                                      int descriptor, const char *path, struct error *error)
{
    for (ssize_t got_bytes = 1; got_bytes;) {
        got_bytes = read(descriptor, chunk_reader_room(reader, READ_BYTES), READ_BYTES);
        if (got_bytes < 0) {
            store_fail(error, "read", path);
            return STORE_FAILED;
        }
        chunk_reader_fill(reader, (size_t)got_bytes);
        struct chunk chunk;
        enum chunk_result result;
        while ((result = chunk_reader_next(reader, !got_bytes, &chunk)) == CHUNK_WHOLE) {
            if (chunk.header.stream_id == STORE_STREAM_ID)
                read_store_chunk(reading, &chunk);
            else if (!reading->decoder)
                return STORE_READ;
            else if (!decoder_add(reading->decoder, &chunk, error))
                return damaged(path, error->cause, error);
        }
        if (result != CHUNK_WANTS_MORE)
            return damaged(path, "it is not a recording", error);
    }
    if (reading->decoder && !decoder_finish(reading->decoder, error))
        return damaged(path, error->cause, error);
    return STORE_READ;
}

static enum store_outcome read_file(struct reading *reading, const char *folder,
                                    struct profile *profile, struct error *error)
{
    bool is_slice = reading->head->file.level != STORE_JOURNAL;
    char *path = store_file_path(folder, &reading->head->file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    enum store_outcome outcome = errno == ENOENT ? STORE_GONE : STORE_FAILED;
    if (descriptor < 0) {
        store_fail(error, "read", path);
    } else {
        struct losses unused = {0};
        struct chunk_reader reader = {.losses = profile ? &profile->losses : &unused};
        reading->head->file.size_bytes = lseek(descriptor, 0, SEEK_END);
        lseek(descriptor, 0, SEEK_SET);
        reading->decoder = profile ? decoder_new(profile) : NULL;
        reading->expanded = memory_resize(NULL, WIRE_CHUNK_MAX_BYTES, 1);
        outcome = read_chunks(reading, &reader, descriptor, path, error);
        free(reading->expanded);
        decoder_free(reading->decoder);
        chunk_reader_free(&reader);
        close(descriptor);
    }
    if (outcome == STORE_READ && is_slice && !reading->head->service)
        outcome = damaged(path, "its head is missing", error);
    if (outcome == STORE_READ && profile && profile->processes.count < 2)
        outcome = damaged(path, "it holds no process", error);
    free(path);
    return outcome;
}

enum store_outcome store_head_read(const char *folder, const struct store_file *file,
                                   struct store_head *head, struct error *error)
{
    *head = (struct store_head){.file = *file};
    return read_file(&(struct reading){.head = head}, folder, NULL, error);
}

void store_head_free(struct store_head *head)
{
    free(head->service);
    array_free(&head->sources.list);
    for (size_t i = 0; i < head->totals.count; i++)
        text_free(&head->totals.items[i]);
    array_free(&head->totals);
    *head = (struct store_head){0};
}

enum store_outcome store_file_read(const char *folder, const struct store_file *file,
                                   struct profile *profile, struct error *error)
{
    struct store_head head = {.file = *file};
    struct reading reading = {.head = &head};
    if (file->level != STORE_JOURNAL)
        profile->timeline.sample_grain.merge_at = profile->timeline.heap_grain.merge_at = SIZE_MAX;
    enum store_outcome outcome = read_file(&reading, folder, profile, error);
    if (outcome == STORE_READ && file->level == STORE_JOURNAL)
        journal_place_times(profile, file, &reading.ends);
    store_head_free(&head);
    return outcome;
}

static void write_head(struct encoder *out, const struct store_head *head, struct totals *totals)
{
    encoder_number(out, head->file.level);
    encoder_time(out, head->file.end_us);
    encoder_string(out, head->service);
    encoder_record(out, STORE_RECORD_SLICE);
    for (size_t i = 0; i < head->sources.list.count; i++) {
        encoder_number(out, (uint64_t)head->sources.list.items[i].id);
        encoder_number(out, head->sources.list.items[i].level);
        encoder_record(out, STORE_RECORD_SOURCE);
        if ((i + 1) % CHUNK_SOURCES == 0)
            encoder_chunk(out, 0);
    }
    encoder_chunk(out, 0);
    totals_write(totals, out, STORE_RECORD_TOTALS);
}

bool store_slice_write(const char *folder, const struct store_head *head, struct totals *totals,
                       struct profile *profile, struct error *error)
{
    struct encoder out = {.stream_id = STORE_STREAM_ID};
    write_head(&out, head, totals);
    out.stream_id = (uint64_t)head->file.id;
    out.sequence = 0;
    digest_write(&out, profile);

    char *draft = memory_format("%s/draft", folder);
    char *path = store_file_path(folder, &head->file);
    unlink(draft);
    /* Read-only, so that `prof report` on it appends no symbols. */
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IRGRP);
    bool ok = descriptor >= 0 &&
              recording_write_chunks(descriptor, out.chunks.bytes, out.chunks.length) &&
              fdatasync(descriptor) == 0 && rename(draft, path) == 0;
    if (!ok) {
        store_fail(error, "write a slice in", folder);
        unlink(draft);
    }
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    free(draft);
    encoder_free(&out);
    return ok;
}
