#include "formats/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8, PIECE_BYTES = 1 << 14 };

/* zlib counts in 32 bits, so it is fed in pieces. */
static int deflate_all(z_stream *stream, struct text *out, const struct text *plain)
{
    size_t left = plain->length;
    stream->next_in = (const Bytef *)text_string(plain);
    int status = Z_OK;
    while (status == Z_OK) {
        if (!stream->avail_in) {
            stream->avail_in = left < PIECE_BYTES ? (uInt)left : PIECE_BYTES;
            left -= stream->avail_in;
        }
        Bytef piece[PIECE_BYTES];
        stream->next_out = piece;
        stream->avail_out = sizeof piece;
        status = deflate(stream, left ? Z_NO_FLUSH : Z_FINISH);
        text_add_bytes(out, piece, sizeof piece - stream->avail_out);
        stream->next_out = NULL;
    }
    return status;
}

bool gzip_add(struct text *out, const struct text *plain, struct error *error)
{
    z_stream stream = {0};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status == Z_OK) {
        status = deflate_all(&stream, out, plain);
        deflateEnd(&stream);
    }
    return status == Z_STREAM_END ||
           error_set(error, "cannot compress the profile: %s", zError(status));
}
