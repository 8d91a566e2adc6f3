#include "ingest/recorder.h"

#include <errno.h>
#include <string.h>

#include "recording/file.h"
#include "recording/own_records.h"
#include "recording/own_symbols.h"

/* Part of the size limit is kept for the command's ending and the symbols. */
enum { RESERVED_SHARE = 4, MAX_RESERVED_BYTES = 16 << 20 };

void recorder_init(struct recorder *recorder, struct profile *profile, int descriptor,
                   uint64_t max_size_bytes)
{
    *recorder = (struct recorder){.profile = profile,
                                  .decoder = decoder_new(profile),
                                  .own = encoder_start(),
                                  .descriptor = descriptor,
                                  .max_size_bytes = max_size_bytes};
}

void recorder_free(struct recorder *recorder)
{
    decoder_free(recorder->decoder);
    encoder_free(&recorder->own);
    chunk_masker_free(&recorder->masker);
}

/* When the file fails, the profile goes on filling: the summary can still be given. */
static void write_out(struct recorder *recorder, const void *chunks, size_t size_bytes)
{
    recorder->size_bytes += size_bytes;
    if (recorder->descriptor < 0 || recorder->cannot_write ||
        recording_write_chunks(recorder->descriptor, chunks, size_bytes))
        return;
    recorder->cannot_write = recorder->has_failed = true;
    error_set(&recorder->failure, "the recording is incomplete: %s", strerror(errno));
    error_advise(&recorder->failure, "Free some space, raise `ulimit -f`, or use -o to record to "
                                     "another disk.");
}

static void keep(struct recorder *recorder, const struct chunk *chunk)
{
    if (!recorder->profile->show_secrets)
        chunk = chunk_masker_apply(&recorder->masker, chunk);
    if (decoder_add(recorder->decoder, chunk, &recorder->failure))
        write_out(recorder, chunk->bytes, chunk->size_bytes);
    else
        recorder->is_full = recorder->has_failed = true;
}

void recorder_add_own(struct recorder *recorder)
{
    struct text *chunks = &recorder->own.chunks;
    for (size_t offset = 0; offset < chunks->length;) {
        struct chunk chunk = {.bytes = (const uint8_t *)chunks->bytes + offset};
        memcpy(&chunk.header, chunk.bytes, sizeof chunk.header);
        chunk.size_bytes = sizeof chunk.header + chunk.header.stored_bytes;
        keep(recorder, &chunk);
        offset += chunk.size_bytes;
    }
    text_truncate(chunks, 0);
}

void recorder_receive(void *context, const struct chunk *chunk)
{
    struct recorder *recorder = context;
    if (recorder->is_full)
        return;
    uint64_t reserved_bytes = recorder->max_size_bytes / RESERVED_SHARE;
    if (reserved_bytes > MAX_RESERVED_BYTES)
        reserved_bytes = MAX_RESERVED_BYTES;
    if (recorder->size_bytes + chunk->size_bytes + reserved_bytes <= recorder->max_size_bytes) {
        keep(recorder, chunk);
        return;
    }
    recorder->is_full = true;
    own_write_note(&recorder->own, WIRE_NOTE_SIZE_LIMIT, "");
    recorder_add_own(recorder);
}

void recorder_note_sender(void *context, uint64_t stream_id, uint32_t uid)
{
    struct recorder *recorder = context;
    if (recorder->is_full)
        return;
    own_write_sender(&recorder->own, stream_id, uid);
    recorder_add_own(recorder);
}

void recorder_finish(struct recorder *recorder)
{
    if (!decoder_finish(recorder->decoder, &recorder->failure))
        recorder->has_failed = true;
}

void recorder_store_symbols(struct recorder *recorder)
{
    struct text *chunks = &recorder->own.chunks;
    own_write_obstacles(&recorder->own, recorder->profile);
    own_write_symbols(&recorder->own, &recorder->profile->code);
    if (recorder->size_bytes + chunks->length <= recorder->max_size_bytes)
        write_out(recorder, chunks->bytes, chunks->length);
    text_truncate(chunks, 0);
}
