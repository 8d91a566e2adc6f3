#include "serve/http.h"

#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "serve/http_gate.h"
#include "serve/http_library.h"

/* That of a main thread, since the formats recurse as deeply here as in `prof report`. */
enum { THREAD_STACK_BYTES = 8 << 20 };

struct http_server {
    struct http_gate gate;
    struct http_shared shared;
    union socket_address address;
    struct MHD_Daemon *daemon;
    char *link;
};

static uint16_t *port_of(union socket_address *address)
{
    return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

/* With no --listen, a second server on one machine takes any port. */
static bool bind_to(int listener, union socket_address *address, bool takes_any_port)
{
    if (bind(listener, &address->any, sizeof *address) == 0)
        return true;
    *port_of(address) = 0;
    return errno == EADDRINUSE && takes_any_port &&
           bind(listener, &address->any, sizeof *address) == 0;
}

/* Gives the socket, or -1. */
static int listen_on(const char *chosen, union socket_address *address, struct error *error)
{
    const char *text = chosen ? chosen : HTTP_DEFAULT_LISTEN;
    if (!http_parse_listen(text, address, error))
        return -1;
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    socklen_t length = sizeof *address;
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind_to(listener, address, !chosen) && listen(listener, HTTP_MAX_CONNECTIONS) == 0 &&
        getsockname(listener, &address->any, &length) == 0)
        return listener;
    error_set(error, "cannot listen on %s: %s", text, strerror(errno));
    error_advise(error, "Choose another address or port with --listen; port 0 takes a free one.");
    if (listener >= 0)
        close(listener);
    return -1;
}

static enum MHD_Result check_client(void *context, const struct sockaddr *address, socklen_t length)
{
    const struct http_gate *gate = context;
    union socket_address client = {.v6 = {0}};
    memcpy(&client, address, length < sizeof client ? length : sizeof client);
    return http_allows_client(gate->settings, &client) ? MHD_YES : MHD_NO;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event)
{
    const struct http_gate *gate = context;
    (void)state;
    http_limits_set_deadline(gate->shared->limits, http_socket_of(connection),
                             event == MHD_CONNECTION_NOTIFY_STARTED ? HTTP_REQUEST_S : 0);
}

/* It replies as soon as the headers are in, so no body is ever read. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_bytes, void **state)
{
    (void)version;
    (void)upload;
    (void)state;
    *upload_bytes = 0;
    return http_gate_answer(context, connection, method, path);
}

static struct MHD_Daemon *start_daemon(struct http_gate *gate, int listener)
{
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, HTTP_MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HTTP_MAX_HEADER_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    return httpd.MHD_start_daemon(flags, 0, check_client, gate, answer, gate, MHD_OPTION_ARRAY,
                                  options, MHD_OPTION_NOTIFY_CONNECTION, note_connection, gate,
                                  MHD_OPTION_END);
}

/* Signals are for the caller's thread, so these start with all of them blocked. */
static bool start_threads(struct http_server *server, int listener, struct error *error)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    server->shared.limits = http_limits_new();
    if (server->shared.limits)
        server->daemon = start_daemon(&server->gate, listener);
    else
        close(listener);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (server->daemon)
        return true;
    error_set(error, "cannot start the threads of the HTTP server");
    return error_advise(error, "Check the limits on processes and open files: `ulimit -u -n`.");
}

static char *link_to(const struct http_server *server)
{
    union socket_address address = server->address;
    bool is_v4 = address.any.sa_family == AF_INET;
    if (is_v4 && address.v4.sin_addr.s_addr == htonl(INADDR_ANY))
        address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (!is_v4 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
        address.v6.sin6_addr = in6addr_loopback;
    char host[INET6_ADDRSTRLEN];
    inet_ntop(address.any.sa_family,
              is_v4 ? (const void *)&address.v4.sin_addr : (const void *)&address.v6.sin6_addr,
              host, sizeof host);
    bool shows_key = !server->gate.settings->key_file;
    return memory_format("http://%s%s%s:%u/%s%s", is_v4 ? "" : "[", host, is_v4 ? "" : "]",
                         ntohs(*port_of(&address)), shows_key ? "?key=" : "",
                         shows_key ? server->gate.key.text : "");
}

struct http_server *http_server_new(const struct http_settings *settings, const char *store,
                                    struct error *error)
{
    if (!http_library_load(error))
        return NULL;
    struct http_server *server = memory_zeroed(1, sizeof *server);
    server->gate = (struct http_gate){.settings = settings, .shared = &server->shared};
    server->shared.store = store;
    int listener = http_key_load(&server->gate.key, settings->key_file, error)
                       ? listen_on(settings->listen, &server->address, error)
                       : -1;
    /* A browser shares one host's cookies among its ports. */
    server->gate.cookie_name = memory_format("prof-key-%u", ntohs(*port_of(&server->address)));
    if (listener >= 0 && start_threads(server, listener, error)) {
        server->link = link_to(server);
        return server;
    }
    http_server_free(server);
    return NULL;
}

void http_server_free(struct http_server *server)
{
    if (!server)
        return;
    if (server->daemon) {
        http_limits_stop(server->shared.limits);
        httpd.MHD_stop_daemon(server->daemon);
    }
    http_limits_free(server->shared.limits);
    for (size_t i = 0; i < HTTP_MAX_QUERIES; i++)
        store_reader_close(server->shared.readers[i]);
    free(server->gate.cookie_name);
    free(server->link);
    free(server);
}

const char *http_server_link(const struct http_server *server)
{
    return server->link;
}

bool http_server_is_exposed(const struct http_server *server)
{
    const union socket_address *address = &server->address;
    return address->any.sa_family == AF_INET
               ? ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET
               : !IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}
