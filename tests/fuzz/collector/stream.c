/* Raw bytes on a shim's connection: framing, lz4 and the records' encodings. The first byte gives
 * the size of the pieces that they come in, which must not change the chunks that are found. */
#include <sys/socket.h>
#include <unistd.h>

#include "../fuzz.h"
#include "ingest/intake.h"
#include "recording/chunk_masker.h"
#include "recording/decoder.h"

/* A mutation could never get past a checksum, so one of zero is filled in. */
static void fill_in_checksums(uint8_t *bytes, size_t size_bytes)
{
    struct wire_chunk_header header;
    for (size_t at = 0; at + sizeof header <= size_bytes; at++) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.marker != WIRE_MARKER || header.checksum ||
            header.stored_bytes > size_bytes - at - sizeof header)
            continue;
        header.checksum = chunk_checksum(&header, bytes + at + sizeof header);
        memcpy(bytes + at, &header, sizeof header);
    }
}

/* A hash of the chunks that a file of these bytes holds. */
static uint64_t split(const uint8_t *bytes, size_t size_bytes, size_t piece_bytes)
{
    struct losses losses = {0};
    struct chunk_reader reader = {.losses = &losses};
    struct chunk chunk;
    uint64_t hash = 0;
    enum chunk_result result = CHUNK_WANTS_MORE;
    for (size_t at = 0; at < size_bytes && result == CHUNK_WANTS_MORE; at += piece_bytes) {
        size_t length = size_bytes - at < piece_bytes ? size_bytes - at : piece_bytes;
        memcpy(chunk_reader_room(&reader, length), bytes + at, length);
        chunk_reader_fill(&reader, length);
        while ((result = chunk_reader_next(&reader, at + length == size_bytes, &chunk)) ==
               CHUNK_WHOLE)
            hash = hash_mix(hash, chunk.header.checksum);
    }
    chunk_reader_free(&reader);
    return hash_mix(hash_mix(hash, result), losses.gap_bytes + losses.cut_bytes);
}

static void decode(void *decoder, const struct chunk *chunk)
{
    struct error error;
    static struct chunk_masker masker;
    decoder_add(decoder, chunk_masker_apply(&masker, chunk), &error);
}

static void send_in_pieces(const uint8_t *bytes, size_t size_bytes, size_t piece_bytes)
{
    struct error error;
    struct profile *profile = profile_new();
    struct decoder *decoder = decoder_new(profile);
    struct intake *intake = intake_new(decode, decoder, &error);
    int ends[2];
    REQUIRE(intake && socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    intake_add(intake, ends[0]);
    for (size_t at = 0; at < size_bytes; at += piece_bytes) {
        size_t length = size_bytes - at < piece_bytes ? size_bytes - at : piece_bytes;
        if (send(ends[1], bytes + at, length, MSG_NOSIGNAL) < 0)
            break;
        intake_read(intake);
    }
    close(ends[1]);
    intake_drain(intake);
    intake_free(intake);
    decoder_finish(decoder, &error);
    decoder_free(decoder);
    profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    if (size_bytes < 2)
        return 0;
    size_t piece_bytes = bytes[0] + 1U;
    uint8_t *stream = (uint8_t *)fuzz_string(bytes + 1, --size_bytes);
    fill_in_checksums(stream, size_bytes);
    REQUIRE(split(stream, size_bytes, piece_bytes) == split(stream, size_bytes, size_bytes));
    send_in_pieces(stream, size_bytes, piece_bytes);
    free(stream);
    return 0;
}
