/* The HTTP side of `prof serve`. It runs on threads of its own, and only reads the store. */
#ifndef PROF_SERVE_HTTP_H
#define PROF_SERVE_HTTP_H

#include "serve/http_access.h"

struct http_server;

/* Listens at once, or gives NULL. It borrows the settings and the store's path. */
struct http_server *http_server_new(const struct http_settings *settings, const char *store,
                                    struct error *error);

/* Ends the requests that wait, and waits for those that run. */
void http_server_free(struct http_server *server);

/* The viewer's address. It holds the key, unless that came from a file. */
const char *http_server_link(const struct http_server *server);

/* Whether other machines can reach it. */
bool http_server_is_exposed(const struct http_server *server);

#endif
