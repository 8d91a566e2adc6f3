#include "hooks/node.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "hooks/image.h"

#define FLAG_SETTER "_ZN2v82V818SetFlagsFromStringEPKc" /* v8::V8::SetFlagsFromString */
#define VERSION_GETTER "_ZN2v82V810GetVersionEv"        /* v8::V8::GetVersion */

enum { MAP_PATH_BYTES = 32, OLDEST_V8 = 10 /* That of Node 18. */ };

static const char flags[] =
    "--perf-basic-prof "
    /* Otherwise all interpreted functions share one address. */
    "--interpreted-frames-native-stack "
    /* Otherwise the builtins run from a copy that the map does not list. */
    "--no-short-builtin-calls "
    /* The map brings a log with it. This sends that to a file with no name. Given one that is not
     * regular, such as /dev/null, V8 writes to standard output. */
    "--no-logfile-per-isolate --logfile=+";

static void (*set_flags)(const char *text);

/* Other programs that embed V8 may lock themselves in before it opens the map. */
static bool is_named_node(void)
{
    char path[PATH_MAX] = {0};
    sys(SYS_readlink, "/proc/self/exe", path, sizeof path - 1);
    const char *slash = strrchr(path, '/');
    return slash && text_starts_with(slash + 1, "node");
}

static bool find_setter(const struct image *image, void *context)
{
    (void)context;
    const char *(*get_version)(void) = image_function_address(image, VERSION_GETTER);
    const char *version = get_version ? get_version() : NULL;
    if (version && text_read_decimal(&version) >= OLDEST_V8)
        set_flags = image_function_address(image, FLAG_SETTER);
    return !get_version;
}

/* V8 takes an underscore for a dash. Gives what follows the flag, or NULL. */
static const char *skip_flag(const char *text, const char *flag)
{
    for (; *flag; flag++, text++) {
        if (*text != *flag && (*text != '_' || *flag != '-'))
            return NULL;
    }
    return text;
}

/* The user's own logging is left as it is, and a snapshot holds only under the same flags. */
static bool is_conflicting(const char *word, bool is_surely_nodes)
{
    static const char *const prefixes[] = {"--perf-basic-prof", "--perf-prof",
                                           "--jitless",         "--build-snapshot",
                                           "--snapshot-blob",   "--experimental-sea-config",
                                           "--lite-mode"};
    for (size_t i = 0; i < LENGTH_OF(prefixes); i++) {
        if (skip_flag(word, prefixes[i]))
            return true;
    }
    return strcmp(word, "--prof") == 0 || (is_surely_nodes && skip_flag(word, "--log"));
}

static bool has_conflicting_flag(void)
{
    const char *end = target.arguments + target.arguments_bytes;
    bool is_surely_nodes = true;
    for (const char *word = target.arguments; (word += strlen(word) + 1) < end;) {
        is_surely_nodes &= *word == '-';
        if (is_conflicting(word, is_surely_nodes))
            return true;
    }
    for (const char *rest = secure_getenv("NODE_OPTIONS"); rest && *rest; rest++) {
        if (is_conflicting(rest, false))
            return true;
    }
    return false;
}

/* V8 aborts if it cannot open the file, and would follow a link that someone else put there. */
static bool create_map(void)
{
    char path[MAP_PATH_BYTES];
    text_format(path, sizeof path, WIRE_PERF_MAP_PATH, target.pid);
    sys(SYS_unlink, path);
    int descriptor =
        (int)sys(SYS_open, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return false;
    /* The umask may have taken away the right to write. */
    sys(SYS_fchmod, descriptor, S_IRUSR | S_IWUSR);
    sys_close(&descriptor);
    return true;
}

void node_prepare_perf_map(void)
{
    const char *collector = target.settings.collector;
    if (!target.settings.wants_perf_map || !is_named_node())
        return;
    images_walk(find_setter, NULL);
    const char *obstacle = NULL;
    if (!set_flags)
        obstacle = "this Node is too old";
    else if (collector && sys(SYS_access, collector, F_OK) != 0)
        obstacle = "the collector that would remove it has gone";
    else if (has_conflicting_flag())
        obstacle = "Node's own flags decide that";
    else if (!create_map())
        obstacle = "it cannot be created";
    if (obstacle)
        message_debug("not asking for a perf map: %s", obstacle);
    else
        target.perf_map_stream_id = target.stream_id;
}

void node_set_flags(void)
{
    if (target.perf_map_stream_id)
        set_flags(flags);
}
