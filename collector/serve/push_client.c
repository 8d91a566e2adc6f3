#include "serve/push_client.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/library.h"
#include "base/memory.h"
#include "base/strings.h"
#include "serve/push_secret.h"

#define PUSH_ROUTE "/push.v1.PusherService/Push"

enum { CONNECT_TIMEOUT_S = 10, REQUEST_TIMEOUT_S = 30, MAX_PAUSE_S = 300 };
enum { MAX_ANSWER_BYTES = 4096, MAX_QUOTED_CHARACTERS = 200 };

enum http_status {
    HTTP_OK = 200,
    HTTP_FIRST_REDIRECTION = 300,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_TOO_LARGE = 413,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_FIRST_SERVER_ERROR = 500
};

/* The header's checking macros would hide the pointers of the same names. */
#undef curl_easy_setopt
#undef curl_easy_getinfo

#define CURL_FUNCTIONS(each)                                                                       \
    each(curl_easy_cleanup) each(curl_easy_getinfo) each(curl_easy_init) each(curl_easy_perform)   \
        each(curl_easy_setopt) each(curl_easy_strerror) each(curl_free) each(curl_slist_append)    \
            each(curl_slist_free_all) each(curl_url) each(curl_url_cleanup) each(curl_url_get)     \
                each(curl_url_set)

static struct {
    CURL_FUNCTIONS(LIBRARY_POINTER)
} libcurl;

struct push_client {
    CURL *curl;
    struct curl_slist *headers;
    char *secret;
    struct text answer;
    char failure[CURL_ERROR_SIZE];
};

/* The caller frees it. Empty if the URL has no such part. */
static char *part_of(CURLU *url, CURLUPart part)
{
    char *found = NULL;
    libcurl.curl_url_get(url, part, &found, 0);
    char *copy = memory_copy_string(found ? found : "");
    libcurl.curl_free(found);
    return copy;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

static void aim_at(CURL *curl, CURLU *url)
{
    char *host = part_of(url, CURLUPART_HOST);
    if (is_loopback(host))
        libcurl.curl_easy_setopt(curl, CURLOPT_PROXY, "");
    char *base = part_of(url, CURLUPART_URL);
    for (size_t length = strlen(base); length && base[length - 1] == '/';)
        base[--length] = '\0';
    char *whole = memory_format("%s%s", base, string_ends_with(base, PUSH_ROUTE) ? "" : PUSH_ROUTE);
    libcurl.curl_easy_setopt(curl, CURLOPT_URL, whole);
    free(whole);
    free(base);
    free(host);
}

/* No error quotes the URL, which may hold a secret. */
static bool set_url(CURL *curl, const char *given, struct error *error)
{
    if (strpbrk(given, "@?#")) {
        error_set(error, "the URL of --push cannot hold a user, a password or a query");
        return error_advise(error, "Other users can see arguments: give --push-user, and "
                                   "--push-secret-file or " PUSH_SECRET_VARIABLE ".");
    }
    CURLU *url = memory_checked(libcurl.curl_url());
    bool ok = (string_starts_with(given, "http://") || string_starts_with(given, "https://")) &&
              libcurl.curl_url_set(url, CURLUPART_URL, given, 0) == CURLUE_OK;
    if (ok) {
        aim_at(curl, url);
    } else {
        error_set(error, "--push needs an http:// or https:// URL");
        error_advise(error, "Give Pyroscope's address, such as http://localhost:4040.");
    }
    libcurl.curl_url_cleanup(url);
    return ok;
}

static void add_header(struct push_client *client, const char *start, const char *value)
{
    char *header = memory_format("%s%s", start, value);
    client->headers = memory_checked(libcurl.curl_slist_append(client->headers, header));
    free(header);
}

static bool set_identity(struct push_client *client, const struct push_settings *settings,
                         struct error *error)
{
    if (settings->tenant && !push_is_token(settings->tenant)) {
        error_set(error, "--push-tenant holds a space or a character that no tenant has");
        return error_advise(error, "Give the tenant's id, such as team-a.");
    }
    if (settings->user && strchr(settings->user, ':')) {
        error_set(error, "--push-user cannot hold a colon");
        return error_advise(error, "Give the password apart, with --push-secret-file.");
    }
    if (!push_secret_read(settings, &client->secret, error))
        return false;
    if (settings->tenant)
        add_header(client, "X-Scope-OrgID: ", settings->tenant);
    if (settings->user) {
        libcurl.curl_easy_setopt(client->curl, CURLOPT_USERNAME, settings->user);
        libcurl.curl_easy_setopt(client->curl, CURLOPT_PASSWORD, client->secret);
    } else if (client->secret) {
        add_header(client, "Authorization: Bearer ", client->secret);
    }
    return true;
}

static size_t take_answer(const char *bytes, size_t size, size_t count, void *context)
{
    struct text *answer = context;
    if (answer->length < MAX_ANSWER_BYTES)
        text_add_bytes(answer, bytes, size * count);
    return size * count;
}

/* NOLINTNEXTLINE(bugprone-easily-swappable-parameters): libcurl chooses them. */
static int is_overdue(void *deadline_us, curl_off_t to_receive, curl_off_t received,
                      curl_off_t to_send, curl_off_t sent)
{
    (void)to_receive;
    (void)received;
    (void)to_send;
    (void)sent;
    return clock_now_us() >= atomic_load((_Atomic int64_t *)deadline_us);
}

struct push_client *push_client_new(const struct push_settings *settings,
                                    _Atomic int64_t *deadline_us, struct error *error)
{
    static const char *const names[] = {CURL_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load("libcurl.so.4", "libcurl4", names, &libcurl, error))
        return NULL;
    struct push_client *client = memory_zeroed(1, sizeof *client);
    CURL *curl = client->curl = memory_checked(libcurl.curl_easy_init());
    if (!set_url(curl, settings->url, error) || !set_identity(client, settings, error)) {
        push_client_free(client);
        return NULL;
    }
    add_header(client, "Content-Type: ", "application/proto");
    add_header(client, "Expect:", "");
    libcurl.curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    libcurl.curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    libcurl.curl_easy_setopt(curl, CURLOPT_USERAGENT, "prof");
    libcurl.curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    libcurl.curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    libcurl.curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_TIMEOUT_S);
    libcurl.curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->failure);
    libcurl.curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_answer);
    libcurl.curl_easy_setopt(curl, CURLOPT_WRITEDATA, &client->answer);
    libcurl.curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_overdue);
    libcurl.curl_easy_setopt(curl, CURLOPT_XFERINFODATA, (void *)deadline_us);
    libcurl.curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    return client;
}

void push_client_free(struct push_client *client)
{
    if (!client)
        return;
    libcurl.curl_easy_cleanup(client->curl);
    libcurl.curl_slist_free_all(client->headers);
    text_free(&client->answer);
    free(client->secret);
    free(client);
}

/* Only where it names a limit, and not if it may repeat the request's credentials. */
static void add_answer(struct text *quote, const struct push_client *client, long status)
{
    const char *answer = text_string(&client->answer);
    if ((status != HTTP_BAD_REQUEST && status != HTTP_TOO_MANY_REQUESTS) || !*answer ||
        (client->secret && (strstr(answer, client->secret) || strcasestr(answer, "basic "))))
        return;
    struct text clean = {0};
    text_add_clean(&clean, answer, strcspn(answer, "\r\n"));
    text_add(quote, ": ");
    text_add_cut(quote, text_string(&clean), MAX_QUOTED_CHARACTERS);
    text_free(&clean);
}

static const char *advice_for(long status)
{
    if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        return "Check the secret, --push-user and --push-tenant.";
    if (status == HTTP_BAD_REQUEST || status == HTTP_TOO_LARGE || status == HTTP_TOO_MANY_REQUESTS)
        return "Check the server's limits, and --push-series.";
    return "Check the server, and that --push has its own address: redirections are not followed.";
}

enum push_outcome push_client_send(struct push_client *client, const struct text *body,
                                   int64_t *pause_us, struct error *error)
{
    *pause_us = 0;
    text_truncate(&client->answer, 0);
    libcurl.curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body->length);
    libcurl.curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body->bytes);
    CURLcode code = libcurl.curl_easy_perform(client->curl);
    if (code != CURLE_OK) {
        const char *reason = *client->failure ? client->failure : libcurl.curl_easy_strerror(code);
        error_set(error, "%s", code == CURLE_ABORTED_BY_CALLBACK ? "no answer in time" : reason);
        error_advise(error, "Check the URL of --push, and that the server is running.");
        return code == CURLE_PEER_FAILED_VERIFICATION ? PUSH_REFUSED : PUSH_WORTH_RETRYING;
    }
    long status = 0;
    libcurl.curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status >= HTTP_OK && status < HTTP_FIRST_REDIRECTION)
        return PUSH_ACCEPTED;

    struct text quote = {0};
    add_answer(&quote, client, status);
    error_set(error, "the server answered %ld%s", status, text_string(&quote));
    error_advise(error, "%s", advice_for(status));
    text_free(&quote);
    if (status != HTTP_REQUEST_TIMEOUT && status != HTTP_TOO_MANY_REQUESTS &&
        status < HTTP_FIRST_SERVER_ERROR)
        return PUSH_REFUSED;
    curl_off_t pause_s = 0;
    libcurl.curl_easy_getinfo(client->curl, CURLINFO_RETRY_AFTER, &pause_s);
    if (pause_s > 0)
        *pause_us = (pause_s < MAX_PAUSE_S ? pause_s : MAX_PAUSE_S) * SECOND_US;
    return PUSH_WORTH_RETRYING;
}
