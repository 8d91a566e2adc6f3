#include "recording/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/strings.h"

#define GZIP_MAGIC "\x1f\x8b"

enum {
    PIECE_BYTES = 64 * 1024,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    /* Deflate can reach 1,000 to 1. Profiles of real programs stay far below. */
    FREE_EXPANDED_BYTES = 64 << 20,
    MAX_EXPANSION = 200
};

struct input {
    const char *name;
    int descriptor;
    bool is_standard;
    bool is_gzipped;
    bool is_between_members;
    z_stream stream; /* Its input is the unused part of `stored`, gzipped or not. */
    uint64_t stored_bytes;
    uint64_t expanded_bytes;
    struct text head;
    size_t head_used_bytes;
    unsigned char stored[PIECE_BYTES];
};

static bool explain_errno(const char *name, struct error *error)
{
    int number = errno;
    error_set(error, "cannot read %s: %s", name, strerror(number));
    if (number == EACCES)
        return error_advise(error, "A recording is private to the user who made it: run prof as "
                                   "that user, or ask for a copy.");
    return error_advise(error,
                        "Give the path of a .prof file; `prof record -- COMMAND` makes one.");
}

static bool read_some(struct input *input, void *buffer, size_t size_bytes, size_t *got_bytes,
                      struct error *error)
{
    ssize_t got;
    do
        got = read(input->descriptor, buffer, size_bytes);
    while (got < 0 && errno == EINTR);
    *got_bytes = got < 0 ? 0 : (size_t)got;
    input->stored_bytes += *got_bytes;
    return got >= 0 || explain_errno(input->name, error);
}

/* A pipe may give a byte at a time. */
static bool refill(struct input *input, size_t least_bytes, struct error *error)
{
    input->stream.next_in = input->stored;
    size_t got_bytes = 1;
    while (got_bytes && input->stream.avail_in < least_bytes) {
        if (!read_some(input, input->stored + input->stream.avail_in,
                       PIECE_BYTES - input->stream.avail_in, &got_bytes, error))
            return false;
        input->stream.avail_in += (uInt)got_bytes;
    }
    return true;
}

struct input *input_open(const char *path, struct error *error)
{
    bool is_standard = path_is_standard(path);
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        explain_errno(path, error);
        return NULL;
    }
    struct input *input = memory_zeroed(1, sizeof *input);
    input->name = is_standard ? "standard input" : path;
    input->descriptor = descriptor;
    input->is_standard = is_standard;
    if (!refill(input, strlen(GZIP_MAGIC), error)) {
        input_close(input);
        return NULL;
    }
    input->is_gzipped = memcmp(input->stored, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0;
    if (input->is_gzipped)
        memory_checked(inflateInit2(&input->stream, GZIP_WINDOW_BITS) == Z_OK ? input : NULL);
    return input;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    if (input->is_gzipped)
        inflateEnd(&input->stream);
    if (!input->is_standard)
        close(input->descriptor);
    text_free(&input->head);
    free(input);
}

const char *input_name(const struct input *input)
{
    return input->name;
}

static size_t used_bytes(const struct input *input)
{
    return input->stored_bytes - input->stream.avail_in;
}

static bool explain_damage(const struct input *input, const char *damage, struct error *error)
{
    error_set(error, "%s, byte %zu: the gzip data is %s", input->name, used_bytes(input), damage);
    return error_advise(error, "Copy the file again.");
}

static bool expand(struct input *input, void *buffer, size_t size_bytes, size_t *got_bytes,
                   struct error *error)
{
    z_stream *stream = &input->stream;
    uInt room_bytes = size_bytes < PIECE_BYTES ? (uInt)size_bytes : PIECE_BYTES;
    stream->next_out = buffer;
    stream->avail_out = room_bytes;
    while (stream->avail_out == room_bytes) {
        if (!stream->avail_in && !refill(input, 1, error))
            return false;
        if (input->is_between_members && !stream->avail_in)
            break;
        if (input->is_between_members)
            inflateReset(stream);
        int result = inflate(stream, Z_NO_FLUSH);
        input->is_between_members = result == Z_STREAM_END;
        if (result != Z_OK && result != Z_STREAM_END)
            return explain_damage(input, result == Z_BUF_ERROR ? "cut short" : "damaged", error);
    }
    *got_bytes = room_bytes - stream->avail_out;
    input->expanded_bytes += *got_bytes;
    if (input->expanded_bytes <= FREE_EXPANDED_BYTES + MAX_EXPANSION * used_bytes(input))
        return true;
    error_set(error, "%s expands to over %d times its size, which is the limit for gzip",
              input->name, MAX_EXPANSION);
    return error_advise(error, "If you trust it, expand it with gunzip first.");
}

static bool read_past_head(struct input *input, void *buffer, size_t size_bytes, size_t *got_bytes,
                           struct error *error)
{
    z_stream *stream = &input->stream;
    if (input->is_gzipped)
        return expand(input, buffer, size_bytes, got_bytes, error);
    if (!stream->avail_in)
        return read_some(input, buffer, size_bytes, got_bytes, error);
    *got_bytes = size_bytes < stream->avail_in ? size_bytes : stream->avail_in;
    memcpy(buffer, stream->next_in, *got_bytes);
    stream->next_in += *got_bytes;
    stream->avail_in -= (uInt)*got_bytes;
    return true;
}

const struct text *input_peek(struct input *input, size_t size_bytes, struct error *error)
{
    for (size_t got_bytes = 1; got_bytes && input->head.length < size_bytes;) {
        char piece[PIECE_BYTES];
        if (!read_past_head(input, piece, sizeof piece, &got_bytes, error))
            return NULL;
        text_add_bytes(&input->head, piece, got_bytes);
    }
    return &input->head;
}

bool input_read(struct input *input, void *buffer, size_t size_bytes, size_t *got_bytes,
                struct error *error)
{
    size_t left_bytes = input->head.length - input->head_used_bytes;
    if (!left_bytes)
        return read_past_head(input, buffer, size_bytes, got_bytes, error);
    *got_bytes = size_bytes < left_bytes ? size_bytes : left_bytes;
    memcpy(buffer, input->head.bytes + input->head_used_bytes, *got_bytes);
    input->head_used_bytes += *got_bytes;
    return true;
}
