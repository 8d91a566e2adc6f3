#include "recording/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/strings.h"
#include "recording/decoder.h"
#include "recording/own_symbols.h"

enum { READ_BYTES = 256 * 1024 };

static bool explain_refusal(enum chunk_result result, const struct chunk *chunk, const char *path,
                            struct error *error)
{
    if (result == CHUNK_NEWER) {
        error_set(error, "%s is from a newer version of prof (format %d; this one reads format %d)",
                  path, chunk->header.version, WIRE_VERSION);
        return error_advise(error, "Upgrade prof to read it.");
    }
    if (result == CHUNK_HOPELESS) {
        error_set(error, "%s is too damaged to read", path);
        return error_advise(error, "Record again.");
    }
    error_set(error, "%s is not a recording, or a profile in a format that prof reads", path);
    return error_advise(
        error,
        "Give a .prof file from `prof record -- COMMAND`, or pprof, folded, "
        "speedscope, cpuprofile, heapprofile, Chrome trace, callgrind or `perf script` output.");
}

static bool decode_all(struct input *input, struct chunk_reader *reader, struct decoder *decoder,
                       struct error *error)
{
    const char *path = input_name(input);
    for (bool at_end = false; !at_end;) {
        size_t got_bytes;
        if (!input_read(input, chunk_reader_room(reader, READ_BYTES), READ_BYTES, &got_bytes,
                        error))
            return false;
        chunk_reader_fill(reader, got_bytes);
        at_end = got_bytes == 0;
        struct chunk chunk;
        enum chunk_result result;
        while ((result = chunk_reader_next(reader, at_end, &chunk)) == CHUNK_WHOLE) {
            if (!decoder_add(decoder, &chunk, error))
                return error_place(error, "cannot read %s", path);
        }
        if (result != CHUNK_WANTS_MORE)
            return explain_refusal(result, &chunk, path, error);
    }
    if (!reader->offset_bytes) {
        error_set(error, "%s is empty, so it is not a recording", path);
        return error_advise(error, "Check that the disk has room, and record or export it again.");
    }
    return decoder_finish(decoder, error) || error_place(error, "cannot read %s", path);
}

bool recording_read_input(struct profile *profile, struct input *input, struct error *error)
{
    struct chunk_reader reader = {.losses = &profile->losses};
    struct decoder *decoder = decoder_new(profile);
    bool ok = decode_all(input, &reader, decoder, error);
    decoder_free(decoder);
    chunk_reader_free(&reader);
    return ok;
}

/* Looks before it opens, because opening a device or a pipe can have effects. */
static int open_regular(const char *path, int flags, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0 && (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool starts_with_marker(int descriptor)
{
    uint32_t marker = 0;
    return pread(descriptor, &marker, sizeof marker, 0) == sizeof marker && marker == WIRE_MARKER;
}

bool recording_is_at(const char *path)
{
    struct stat status;
    int descriptor = open_regular(path, O_RDONLY, &status);
    if (descriptor < 0)
        return false;
    bool is_recording = starts_with_marker(descriptor);
    close(descriptor);
    return is_recording;
}

bool recording_write_chunks(int descriptor, const void *chunks, size_t size_bytes)
{
    const char *next = chunks;
    while (size_bytes) {
        struct wire_chunk_header header;
        memcpy(&header, next, sizeof header);
        /* A short write means a full disk or a size limit, and the next one says which. */
        for (size_t left = sizeof header + header.stored_bytes; left;) {
            ssize_t written = write(descriptor, next, left);
            if (written < 0 && errno == EINTR)
                continue;
            if (written <= 0)
                return false;
            next += written;
            left -= (size_t)written;
            size_bytes -= (size_t)written;
        }
    }
    return true;
}

void recording_store_symbols(struct profile *profile, const char *path)
{
    /* A cut file may be a copy that is still under way. */
    if (profile->losses.cut_bytes || profile->imports.count)
        return;
    struct encoder out = encoder_start();
    own_write_symbols(&out, &profile->code);
    struct stat status;
    int descriptor = out.chunks.length && !path_is_standard(path)
                         ? open_regular(path, O_RDWR | O_APPEND, &status)
                         : -1;
    if (descriptor >= 0) {
        /* Root can write to a read-only file, but was asked not to all the same. */
        if (status.st_uid == geteuid() && status.st_mode & S_IWUSR &&
            starts_with_marker(descriptor))
            recording_write_chunks(descriptor, out.chunks.bytes, out.chunks.length);
        close(descriptor);
    }
    encoder_free(&out);
}
