/* `prof serve`: takes every preloaded program's stream into a store, until it is told to stop. */
#include <grp.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "cli/commands.h"
#include "cli/pushing.h"
#include "cli/serve_problems.h"
#include "cli/store_query.h"
#include "cli/terminal.h"
#include "formats/json_parts.h"
#include "ingest/discovery.h"
#include "ingest/signals.h"
#include "serve/http.h"
#include "serve/intake_senders.h"
#include "serve/intake_socket.h"
#include "wire/control.h"

struct server {
    const struct options *options;
    struct store_settings store;
    char *folder;
    char *socket;
    gid_t group;
    int signals;
    int lock;
    int listener;
    struct keeper *keeper;
    struct senders *senders;
    /* The parts that read the store, each on threads of its own. */
    struct http_server *http;
    struct pusher *pusher; /* NULL without --push. */
};

/* The store is open, and signals are blocked. After a failure, stop_parts() is still called. */
static bool start_parts(struct server *server, struct error *error)
{
    server->http = http_server_new(&server->options->http, server->folder, error);
    return server->http && (!server->pusher || pusher_start(server->pusher, server->folder, error));
}

/* Intake has ended, so all that there will be is in the store. */
static void stop_parts(struct server *server)
{
    http_server_free(server->http);
    pushing_finish(server->pusher);
}

static void announce_as_json(const struct server *server)
{
    json_t *root = json_document_new();
    put_array(root, "warnings");
    put_number(root, "pid", getpid());
    put_clean(root, "socket", server->socket);
    put_clean(root, "store", server->folder);
    put_string(root, "link", http_server_link(server->http));
    put_number(root, "keep_us", server->store.keep_us);
    put_number(root, "max_size_bytes", server->store.max_size_bytes);
    json_document_finish(root, stdout);
    fflush(stdout);
}

static void announce(const struct server *server)
{
    terminal_say("prof: storing up to %s of profiles in %s",
                 units_size(server->store.max_size_bytes).text, server->folder);
    if (server->options->store.socket)
        terminal_say("Start programs with LD_PRELOAD=libprof.so PROF_COLLECTOR=%s", server->socket);
    else
        terminal_say("Programs that start with LD_PRELOAD=libprof.so find %s", server->socket);
    terminal_say("Viewer: %s%s", http_server_link(server->http),
                 server->options->http.key_file ? " (add ?key= and the key, once)" : "");
    if (http_server_is_exposed(server->http))
        terminal_say("Other machines can connect, and nothing is encrypted; --allow limits them.");
}

static bool find_group(const char *name, gid_t *group, struct error *error)
{
    const struct group *found = name ? getgrnam(name) : NULL;
    *group = found ? found->gr_gid : STORE_NO_GROUP;
    if (name && !found && has_only_digits(name) && strtoull(name, NULL, DECIMAL) < STORE_NO_GROUP)
        *group = (gid_t)strtoull(name, NULL, DECIMAL);
    if (!name || *group != STORE_NO_GROUP)
        return true;
    error_set(error, "there is no group '%s'", name);
    return error_advise(error, "`id` lists your groups.");
}

static bool settle(struct server *server, struct error *error)
{
    const struct store_options *asked = &server->options->store;
    uint64_t keep_us = (uint64_t)asked->keep_us;
    uint64_t size_bytes = asked->max_size_bytes;
    if (!keep_us)
        quantity_parse_time(SERVE_USUAL_KEEP, &keep_us);
    if (!size_bytes)
        quantity_parse_size(SERVE_USUAL_SIZE, &size_bytes);
    char *shims = discovery_folder(server->options->settings.directory);
    server->socket = asked->socket ? memory_copy_string(asked->socket)
                                   : memory_format("%s/" CONTROL_SERVE_SOCKET, shims);
    free(shims);
    server->folder = store_query_folder(server->options, error);
    server->store = (struct store_settings){server->folder, (int64_t)keep_us, (int64_t)size_bytes,
                                            serve_say_problem};
    return server->folder && find_group(asked->group, &server->group, error);
}

static bool start(struct server *server, struct error *error)
{
    if (!settle(server, error) || !pushing_prepare(&server->pusher, server->options, error))
        return false;
    umask(S_IRWXO | (server->group == STORE_NO_GROUP ? S_IRWXG : S_IWGRP));
    signals_harden_self();
    server->signals = signals_open(error);
    if (server->signals < 0)
        return false;
    server->lock = store_folder_claim(server->folder, server->group, error);
    if (server->lock < 0)
        return false;
    server->listener =
        intake_socket_open(server->socket, !server->options->store.socket, server->group, error);
    if (server->listener < 0)
        return false;
    server->senders =
        senders_new(&server->store, server->listener, server->group != STORE_NO_GROUP);
    server->keeper = keeper_start(&server->store, error);
    return server->keeper && start_parts(server, error);
}

/* Shims are read in batches. One whose socket is full cannot wait for the next, and says so by
 * connecting again. Only the edge counts, since a connection that cannot be taken stays queued. */
static void serve_until_told(struct server *server)
{
    enum { LEAST_PAUSE_MS = 1 };
    int knocks = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event knock = {.events = EPOLLIN | EPOLLET};
    epoll_ctl(knocks, EPOLL_CTL_ADD, server->listener, &knock);
    for (enum signals_event event = SIGNALS_NONE; event != SIGNALS_END;) {
        struct pollfd watched[] = {{server->signals, POLLIN, 0}, {knocks, POLLIN, 0}};
        int wait_ms = senders_serve(server->senders);
        poll(watched, 1, LEAST_PAUSE_MS);
        poll(watched, LENGTH_OF(watched), wait_ms - LEAST_PAUSE_MS);
        epoll_wait(knocks, &knock, 1, 0);
        event = watched[0].revents ? signals_next(server->signals) : SIGNALS_NONE;
        if (event == SIGNALS_SUSPEND)
            signals_suspend_self();
    }
    close(knocks);
}

static void stop(struct server *server)
{
    if (server->listener >= 0)
        unlink(server->socket);
    senders_free(server->senders);
    stop_parts(server);
    keeper_stop(server->keeper);
    const int descriptors[] = {server->listener, server->lock, server->signals};
    for (size_t i = 0; i < LENGTH_OF(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    free(server->socket);
    free(server->folder);
}

int serve_run(const struct options *options)
{
    struct server server = {.options = options, .signals = -1, .lock = -1, .listener = -1};
    struct error error;
    bool ok = start(&server, &error);
    if (ok) {
        if (options_want_json(options))
            announce_as_json(&server);
        else
            announce(&server);
        serve_until_told(&server);
    }
    stop(&server);
    return ok ? 0 : terminal_fail(&error, STATUS_ERROR);
}
