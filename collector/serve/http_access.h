/* Who may ask the HTTP server: the clients' addresses, the names it answers to, and the key.
 * The flags fill the settings. Any thread may check against them afterwards. */
#ifndef PROF_SERVE_HTTP_ACCESS_H
#define PROF_SERVE_HTTP_ACCESS_H

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/array.h"
#include "base/error.h"

#define HTTP_DEFAULT_LISTEN "127.0.0.1:7767"

enum { HTTP_KEY_MIN_BYTES = 16, HTTP_KEY_MAX_BYTES = 256 };

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* An IPv4 network is held as the IPv6 one that it maps to. */
struct network {
    struct in6_addr address;
    unsigned prefix_bits;
};

/* All zeros listens on loopback, with a new key. It borrows its strings. */
struct http_settings {
    const char *listen; /* Or NULL. */
    const char *key_file;
    ARRAY(struct network) allowed; /* If there are none, every client is. */
    ARRAY(const char *) hosts;
};

/* Padded with zeros, so that comparing takes the same time whatever its length. */
struct http_key {
    char text[HTTP_KEY_MAX_BYTES + 1];
};

/* "127.0.0.1:7767", "[::1]:7767", "localhost:0"; ":7767" and "7767" are on loopback. */
bool http_parse_listen(const char *text, union socket_address *address, struct error *error);

/* "10.0.0.0/8", "fd00::/8", or one address. */
bool http_settings_allow(struct http_settings *settings, const char *text, struct error *error);
bool http_settings_add_host(struct http_settings *settings, const char *name, struct error *error);

bool http_allows_client(const struct http_settings *settings, const union socket_address *client);

/* For a Host header. Any address passes, since only a name can be pointed here by a stranger. */
bool http_allows_host(const struct http_settings *settings, const char *header);

/* Reads the file, or makes a new key if the path is NULL. In http_key.c, as is the next. */
bool http_key_load(struct http_key *key, const char *path, struct error *error);

/* In constant time. The offer may be NULL. */
bool http_key_matches(const struct http_key *key, const char *offered);

#endif
