#include "serve/http_gate.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "serve/http_library.h"

#define KEY_PARAMETER "key"
#define BEARER "Bearer "

enum { MAX_PARAMETERS = 128, MAX_VALUE_BYTES = 1024, COOKIE_LIFE_S = 30 * 24 * 60 * 60 };

static const struct parameter standing_headers[] = {
    {"Cache-Control", "no-store"},
    {"Connection", "close"}, /* So that each connection has one deadline, and none sits idle. */
    {"Content-Security-Policy", "frame-ancestors 'self'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

struct visit {
    const struct http_gate *gate;
    struct MHD_Connection *connection;
    struct exchange exchange;
    const char *key_parameter;
    bool has_bad_parameter;
};

/* The text as a part of an address, or as a cookie's value. The caller frees it. */
static char *http_escape(const char *text)
{
    struct text escaped = {0};
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if ((isascii(*next) && isalnum(*next)) || strchr("-._~", *next))
            text_add_bytes(&escaped, next, 1);
        else
            text_format(&escaped, "%%%02X", *next);
    }
    return text_take(&escaped);
}

int http_socket_of(struct MHD_Connection *connection)
{
    return httpd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static const char *header_of(const struct visit *visit, const char *name)
{
    return httpd.MHD_lookup_connection_value(visit->connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_bytes, const char *value, size_t value_bytes)
{
    struct visit *visit = context;
    (void)kind;
    value = value ? value : "";
    visit->has_bad_parameter |= strlen(name) != name_bytes || strlen(value) != value_bytes ||
                                value_bytes > MAX_VALUE_BYTES ||
                                visit->exchange.parameters.count == MAX_PARAMETERS;
    if (strcmp(name, KEY_PARAMETER) == 0)
        visit->key_parameter = value;
    else if (*name)
        array_push(&visit->exchange.parameters, (struct parameter){name, value});
    return MHD_YES;
}

static bool has_key(const struct visit *visit)
{
    const struct http_gate *gate = visit->gate;
    const char *header = header_of(visit, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *bearer = header && strncasecmp(header, BEARER, strlen(BEARER)) == 0
                             ? header + strlen(BEARER) + strspn(header + strlen(BEARER), " ")
                             : NULL;
    const char *escaped =
        httpd.MHD_lookup_connection_value(visit->connection, MHD_COOKIE_KIND, gate->cookie_name);
    char *cookie = memory_copy_string(escaped ? escaped : "");
    httpd.MHD_http_unescape(cookie);
    bool matches = http_key_matches(&gate->key, bearer) ||
                   http_key_matches(&gate->key, visit->key_parameter) ||
                   http_key_matches(&gate->key, cookie);
    free(cookie);
    return matches;
}

static bool admit(struct visit *visit, const char *method)
{
    struct exchange *exchange = &visit->exchange;
    const char *host = header_of(visit, MHD_HTTP_HEADER_HOST);
    const char *length = header_of(visit, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!host || !http_allows_host(visit->gate->settings, host))
        return exchange_refuse(exchange, HTTP_FORBIDDEN,
                               "this server does not answer to that host name",
                               "Use its address, or start `prof serve` with --host NAME.");
    if (!has_key(visit))
        return exchange_refuse(
            exchange, HTTP_UNAUTHORIZED, "the key is missing or wrong",
            "Open the link that `prof serve` printed, add ?key=KEY to the address, or "
            "send `Authorization: Bearer KEY`.");
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return exchange_refuse(exchange, HTTP_BAD_METHOD, "this server only reads", "Use GET.");
    if ((length && strcmp(length, "0") != 0) || header_of(visit, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return exchange_refuse(exchange, HTTP_TOO_LARGE, "the request has a body",
                               "Put the parameters in the address.");
    if (!visit->has_bad_parameter)
        return true;
    error_set(&exchange->error, "a parameter is too long, holds a zero byte, or is one too many");
    return error_advise(&exchange->error, "Give at most %d, of up to %d bytes each.",
                        MAX_PARAMETERS, MAX_VALUE_BYTES);
}

/* Takes the bytes. */
static struct MHD_Response *response_new(char *bytes, size_t length, const char *media_type)
{
    struct MHD_Response *response =
        memory_checked(httpd.MHD_create_response_from_buffer(length, bytes, MHD_RESPMEM_MUST_FREE));
    httpd.MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    for (size_t i = 0; i < LENGTH_OF(standing_headers); i++)
        httpd.MHD_add_response_header(response, standing_headers[i].name,
                                      standing_headers[i].value);
    return response;
}

static struct MHD_Response *error_response(const struct exchange *exchange)
{
    const char *lines[] = {exchange->error.cause, exchange->error.next_step};
    struct text body = {0};
    for (size_t i = 0; i < LENGTH_OF(lines) && *lines[i]; i++) {
        text_add_clean(&body, lines[i], strlen(lines[i]));
        text_add(&body, "\n");
    }
    struct MHD_Response *response = response_new(body.bytes, body.length, MEDIA_TEXT);
    /* With this, `go tool pprof` shows the body. */
    httpd.MHD_add_response_header(response, "X-Go-Pprof", "1");
    if (exchange->failure == HTTP_UNAUTHORIZED)
        httpd.MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (exchange->failure == HTTP_BAD_METHOD)
        httpd.MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    return response;
}

/* The address is relative, so that it holds behind a proxy. Lax lets a shared link work when it is
 * followed from another site, which is safe because no request changes anything. */
static struct MHD_Response *swap_key_for_cookie(const struct visit *visit)
{
    struct text location = {0};
    text_add(&location, "./");
    for (size_t i = 0; i < visit->exchange.parameters.count; i++) {
        char *name = http_escape(visit->exchange.parameters.items[i].name);
        char *value = http_escape(visit->exchange.parameters.items[i].value);
        text_format(&location, "%s%s=%s", i ? "&" : "?", name, value);
        free(value);
        free(name);
    }
    char *key = http_escape(visit->gate->key.text);
    char *cookie = memory_format("%s=%s; Max-Age=%d; HttpOnly; SameSite=Lax",
                                 visit->gate->cookie_name, key, COOKIE_LIFE_S);
    struct MHD_Response *response = response_new(NULL, 0, MEDIA_TEXT);
    httpd.MHD_add_response_header(response, MHD_HTTP_HEADER_LOCATION, text_string(&location));
    httpd.MHD_add_response_header(response, MHD_HTTP_HEADER_SET_COOKIE, cookie);
    free(cookie);
    free(key);
    text_free(&location);
    return response;
}

/* NULL if the route failed. */
static struct MHD_Response *route_response(struct exchange *exchange)
{
    char *bytes = NULL;
    size_t length = 0;
    exchange->body = memory_checked(open_memstream(&bytes, &length));
    bool ok = exchange_answer(exchange);
    bool is_whole = !ferror(exchange->body);
    if ((fclose(exchange->body) != 0 || !is_whole) && ok)
        ok = exchange_refuse(exchange, HTTP_FAILED, "the reply does not fit in memory",
                             "Ask for a shorter range.");
    if (ok)
        return response_new(bytes, length, exchange->media_type);
    free(bytes);
    return NULL;
}

enum MHD_Result http_gate_answer(const struct http_gate *gate, struct MHD_Connection *connection,
                                 const char *method, const char *path)
{
    int socket = http_socket_of(connection);
    struct visit visit = {
        .gate = gate,
        .connection = connection,
        .exchange = {
            .path = path, .shared = gate->shared, .socket = socket, .failure = HTTP_BAD_REQUEST}};
    httpd.MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, &visit);
    struct MHD_Response *response = NULL;
    bool swaps_key = visit.key_parameter && strcmp(path, "/") == 0;
    if (admit(&visit, method)) {
        http_limits_set_deadline(gate->shared->limits, socket, 0);
        response = swaps_key ? swap_key_for_cookie(&visit) : route_response(&visit.exchange);
        http_limits_set_deadline(gate->shared->limits, socket, HTTP_REPLY_S);
    }
    enum http_status status = swaps_key ? HTTP_SEE_OTHER : HTTP_OK;
    if (!response) {
        status = visit.exchange.failure;
        response = error_response(&visit.exchange);
    }
    enum MHD_Result result = httpd.MHD_queue_response(connection, status, response);
    httpd.MHD_destroy_response(response);
    array_free(&visit.exchange.parameters);
    return result;
}
