/* Decides on one request, and replies to it. Called on the connection's own thread. */
#ifndef PROF_SERVE_HTTP_GATE_H
#define PROF_SERVE_HTTP_GATE_H

#include <microhttpd.h>

#include "serve/http_access.h"
#include "serve/http_exchange.h"

/* Does not change once the server listens. */
struct http_gate {
    const struct http_settings *settings;
    struct http_shared *shared;
    struct http_key key;
    char *cookie_name;
};

enum MHD_Result http_gate_answer(const struct http_gate *gate, struct MHD_Connection *connection,
                                 const char *method, const char *path);

int http_socket_of(struct MHD_Connection *connection);

#endif
