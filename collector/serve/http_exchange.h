/* One request that has been let in, and its reply. Routes see nothing more of HTTP than this. */
#ifndef PROF_SERVE_HTTP_EXCHANGE_H
#define PROF_SERVE_HTTP_EXCHANGE_H

#include <stdio.h>

#include "base/array.h"
#include "base/error.h"
#include "serve/http_limits.h"
#include "store/reader.h"

#define MEDIA_TEXT "text/plain; charset=utf-8"
#define MEDIA_HTML "text/html; charset=utf-8"
#define MEDIA_JSON "application/json"
#define MEDIA_BINARY "application/octet-stream"

enum http_status {
    HTTP_OK = 200,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_FAILED = 500,
    HTTP_BUSY = 503,
};

/* Decoded. The value is empty if there was none. */
struct parameter {
    const char *name;
    const char *value;
};

/* What the requests of one server share. */
struct http_shared {
    const char *store;
    struct http_limits *limits;
    struct store_reader *readers[HTTP_MAX_QUERIES]; /* By turn; each is opened when first used. */
    _Atomic int64_t counting_from_us;               /* Where cumulative allocations start. */
};

struct exchange {
    const char *path;
    ARRAY(struct parameter) parameters; /* Without the key. */
    struct http_shared *shared;
    int socket;
    struct store_reader *reader; /* Only during a turn. */
    unsigned turn;

    FILE *body;
    const char *media_type;
    enum http_status failure; /* The status if the route fails; at first HTTP_BAD_REQUEST. */
    struct error error;
};

/* Finds the route, and lets it write the body or set the error. In http_routes.c. */
bool exchange_answer(struct exchange *exchange);

/* Sets the status and the error, and gives false. */
bool exchange_refuse(struct exchange *exchange, enum http_status status, const char *cause,
                     const char *next_step);

/* Waits for a turn at the store, and sets the reader. Ending does nothing outside a turn. */
bool exchange_begin_turn(struct exchange *exchange);
void exchange_end_turn(struct exchange *exchange);

/* Passes on the outcome of reading the store, whose failure is not the client's fault. */
static inline bool exchange_has_read(struct exchange *exchange, bool has_read)
{
    if (!has_read)
        exchange->failure = HTTP_FAILED;
    return has_read;
}

#endif
