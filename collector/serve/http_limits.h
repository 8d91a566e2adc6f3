/* Bounds on what clients can make the server hold: how long a connection may dawdle, and how many
 * queries run at once. Every function may be called from any thread. */
#ifndef PROF_SERVE_HTTP_LIMITS_H
#define PROF_SERVE_HTTP_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HTTP_MAX_CONNECTIONS = 128,
    HTTP_MAX_HEADER_BYTES = 32 << 10,
    HTTP_REQUEST_S = 5, /* From connecting until the request is whole. */
    HTTP_REPLY_S = 120, /* To take the whole reply. */
    HTTP_MAX_QUERIES = 2,
    HTTP_QUEUE_S = 10, /* That a query waits for its turn. */
    HTTP_MAX_PAUSES = HTTP_MAX_CONNECTIONS / 2,
};

struct http_limits;

/* Starts a thread. NULL if it cannot. */
struct http_limits *http_limits_new(void);

/* Ends every wait, now and later. */
void http_limits_stop(struct http_limits *limits);
void http_limits_free(struct http_limits *limits);

/* Shuts the socket down after so many seconds. 0 spares it, and must come before it is closed. */
void http_limits_set_deadline(struct http_limits *limits, int socket, int seconds);

/* Gives a number under HTTP_MAX_QUERIES that no other query has until this one is ended; or false,
 * if no turn came in time. */
bool http_limits_begin_query(struct http_limits *limits, unsigned *turn);
void http_limits_end_query(struct http_limits *limits, unsigned turn);

/* Waits, and gives false if too many already do, the client leaves, or the server stops. */
bool http_limits_pause(struct http_limits *limits, int socket, int64_t length_us);

#endif
