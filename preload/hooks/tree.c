#include "hooks/tree.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "hooks/environment.h"
#include "hooks/preload_variable.h"
#include "sample/gate.h"
#include "sample/heap_rate.h"
#include "stream/recording_file.h"
#include "stream/socket.h"

static const char *create_recording(void)
{
    static char path[PATH_BYTES];
    long result = recording_file_create(target.settings.output, path);
    if (result != 0) {
        message_say("cannot create %s: %s; %s", path, message_cause(result),
                    result == -EFBIG ? "raise `ulimit -f`"
                                     : "set PROF_OUTPUT to a new file in a writable folder");
        return NULL;
    }
    /* Shown from the working directory, where it is. */
    static char folder[PATH_BYTES];
    const char *shown = path;
    if (sys(SYS_getcwd, folder, sizeof folder) > 0 && text_starts_with(path, folder) &&
        path[strlen(folder)] == '/')
        shown += strlen(folder) + 1;
    const char *quote = strpbrk(shown, " \t\"$&()*;<>?[\\]`|") ? "'" : "";
    message_say("recording to %s; read it with `prof report %s%s%s`, or watch with `prof top %d`",
                shown, quote, shown, quote, target.pid);
    return path;
}

/* One of a crowd, such as a build's compilers, and not a program behind a wrapper or two. */
static bool is_one_of_many(const struct tree *tree)
{
    enum { FEW_IDS = 32, EARLY_US = 250 * US_PER_MS };
    return tree->inherited && (uint64_t)target.pid - tree->first_pid > FEW_IDS &&
           target.start_us - tree->start_us > EARLY_US;
}

bool tree_is_passed_over(struct tree tree, uint64_t seccomp_filters, const char *shim_path)
{
    if (tree.inherited)
        return tree.is_passed_over;
    if (hash_mix(0, target.stream_id) % SETTINGS_ALL_SESSIONS < target.settings.sessions)
        return false;
    message_debug("not profiling this run of %s: PROF_SESSION_RATE passes it over", target.name);
    tree_variable_publish((struct tree){.seccomp_filters = seccomp_filters, .is_passed_over = true},
                          shim_path);
    return true;
}

static struct tree start_tree(uint64_t seccomp_filters, bool needs_place)
{
    struct tree tree = {.seccomp_filters = seccomp_filters, .start_us = target.start_us};
    target.starts_tree = true;
    if (needs_place && !environment_names_output() && (tree.server = socket_find_server()))
        message_say("streaming to `prof serve` at %s; set PROF_OUTPUT to record to a file",
                    tree.server);
    else if (needs_place)
        tree.file_path = create_recording();
    const char *collector = tree.server ? tree.server : target.settings.collector;
    if (collector)
        tree.collector = socket_identify(collector);
    return tree;
}

void tree_join(struct tree tree, uint64_t seccomp_filters, const char *shim_path)
{
    bool needs_place = target.settings.mode != SETTINGS_MODE_STANDBY && !target.settings.collector;
    if (!tree.inherited) {
        tree = start_tree(seccomp_filters, needs_place);
        tree_variable_publish(tree, shim_path);
    }
    if (is_one_of_many(&tree)) {
        message_debug("the tree has started many processes, so this one's heap is sampled "
                      "sparingly at first");
        heap_rate_start_sparingly();
    }
    target.file_path = needs_place ? tree.file_path : NULL;
    target.found_server = needs_place && tree.server;
    if (target.found_server)
        target.settings.collector = tree.server;
    preload_variable_init(shim_path);
    socket_trust(tree.collector);
    gate_init(tree.start_us);
    if (gate_is_over(target.start_us))
        target.file_path = target.settings.collector = NULL;
    message_debug("%s %s a process tree, %s%s", target.name, tree.inherited ? "joins" : "starts",
                  target.file_path ? "recorded in " : "with no file",
                  target.file_path ? target.file_path : "");
}
