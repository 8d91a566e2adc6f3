#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"

/* It is loaded on demand, as libdw does it: some systems' package of it also sets DEBUGINFOD_URLS
 * for every user, which building prof must not bring about. */
#define LIBRARY "libdebuginfod.so.1"

/* The library would wait 90 s, three times over, for each file. The user's own values stand. */
static const char *const defaults[][2] = {
    {"DEBUGINFOD_TIMEOUT", "10"}, {"DEBUGINFOD_RETRY_LIMIT", "0"}, {"DEBUGINFOD_MAXTIME", "300"}};

static const char *const finder_names[DEBUGINFOD_FILES] = {
    [DEBUGINFOD_DEBUG_FILE] = "debuginfod_find_debuginfo",
    [DEBUGINFOD_BINARY] = "debuginfod_find_executable"};

typedef int finder(void *client, const char *build_id, int length, char **path);
typedef int progress_hook(void *client, long done_bytes, long total_bytes);

struct debuginfod {
    void *library;
    void *client;
    debuginfod_progress *show_progress;
    const char *failure;
};

/* The library's hook is given no context but its client. */
static _Thread_local struct {
    debuginfod_progress *show_progress;
    const char *module_name;
} download;

static int on_progress(void *client, long done_bytes, long total_bytes)
{
    (void)client;
    /* Without a total, the first number only counts the library's rounds. */
    download.show_progress(download.module_name, total_bytes > 0 ? done_bytes : 0,
                           total_bytes > 0 ? total_bytes : 0);
    return 0;
}

static bool load(struct debuginfod *servers)
{
    for (size_t i = 0; i < LENGTH_OF(defaults); i++)
        setenv(defaults[i][0], defaults[i][1], false);
    servers->library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!servers->library)
        return false;
    void *(*begin)(void) = (void *(*)(void))dlsym(servers->library, "debuginfod_begin");
    void (*set_hook)(void *, progress_hook *) =
        (void (*)(void *, progress_hook *))dlsym(servers->library, "debuginfod_set_progressfn");
    servers->client = begin && set_hook ? begin() : NULL;
    if (servers->client)
        set_hook(servers->client, on_progress);
    return servers->client != NULL;
}

struct debuginfod *debuginfod_new(debuginfod_progress *show_progress)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !urls[strspn(urls, " ")])
        return NULL;
    struct debuginfod *servers = memory_zeroed(1, sizeof *servers);
    servers->show_progress = show_progress;
    return servers;
}

void debuginfod_free(struct debuginfod *servers)
{
    if (!servers)
        return;
    if (servers->client)
        ((void (*)(void *))dlsym(servers->library, "debuginfod_end"))(servers->client);
    if (servers->library)
        dlclose(servers->library);
    free(servers);
}

int debuginfod_fetch(struct debuginfod *servers, enum debuginfod_file file,
                     const struct module *module)
{
    if (!*module->build_id || servers->failure)
        return -1;
    if (!servers->client && !load(servers)) {
        servers->failure = LIBRARY " is not installed";
        return -1;
    }
    download.show_progress = servers->show_progress;
    download.module_name = module->name;
    finder *find = (finder *)dlsym(servers->library, finder_names[file]);
    int result = find(servers->client, module->build_id, 0, NULL);
    servers->show_progress(NULL, 0, 0);
    /* A server that is down would cost as long again for every other file. */
    if (result < 0 && result != -ENOENT)
        servers->failure = result == -ETIME ? "it timed out" : strerrordesc_np(-result);
    return result < 0 ? -1 : result;
}

const char *debuginfod_failure(const struct debuginfod *servers)
{
    return servers->failure;
}
