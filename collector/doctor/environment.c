/* The PROF_ variables, and the places that they name. */
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/units.h"
#include "doctor/doctor.h"
#include "ingest/destination.h"
#include "ingest/discovery.h"
#include "symbols/symbols.h"
#include "wire/control.h"

#define LONGEST_SOCKET_NAME                                                                        \
    "/" CONTROL_SOCKET_PREFIX "4194304-0123456789abcdef-01234567" CONTROL_SOCKET_SUFFIX

/* The shim leaves up to this much of a disk for the program. */
enum { AMPLE_DISK_BYTES = 64 << 20 };

static void check_values(struct checkup *checkup)
{
    settings_set_defaults(&checkup->settings);
    checkup->search.shelf = shelf_new(getenv(SYMBOL_PATH_VARIABLE));
    for (size_t i = 0; i < settings_table_length; i++) {
        const struct setting *setting = &settings_table[i];
        const char *value = getenv(setting->variable);
        if (!value || !*value || setting->parse(&checkup->settings, value))
            continue;
        checkup_add(checkup, CHECK_WARNING, "bad-setting", "%s=%s is not valid, and is ignored.",
                    setting->variable, value);
        checkup_advise(checkup, "Give %s.", setting->expected);
    }
}

static void check_names(struct checkup *checkup)
{
    ARRAY(const char *) known = {0};
    for (size_t i = 0; i < settings_table_length; i++)
        array_push(&known, settings_table[i].variable);
    array_push(&known, SYMBOL_PATH_VARIABLE);
    array_push(&known, CONTROL_TREE_VARIABLE);
    for (char **variable = environ; *variable; variable++) {
        if (!string_starts_with(*variable, "PROF_"))
            continue;
        char *name = memory_copy_start(*variable, strcspn(*variable, "="));
        struct error unknown;
        size_t index;
        if (!suggest_choose("variable", name, known.items, known.count, &index, &unknown)) {
            const char *nearest = suggest_nearest(name, known.items, known.count);
            checkup_add(checkup, CHECK_WARNING, "unknown-setting", "%s is not a setting.", name);
            if (nearest)
                checkup_advise(checkup, "Did you mean %s?", nearest);
            else
                checkup_advise(checkup, "`prof record --help` lists the settings.");
        }
        free(name);
    }
    array_free(&known);
}

static void check_what_is_on(struct checkup *checkup)
{
    const struct settings *settings = &checkup->settings;
    const struct {
        bool is_off;
        const char *setting;
        const char *what;
    } samplers[] = {{!settings->cpu_hz, "PROF_CPU_HZ", "CPU time"},
                    {!settings->wall_hz, "PROF_WALL_HZ", "waiting"},
                    {settings->heap_mode == WIRE_HEAP_OFF, "PROF_HEAP", "the heap"}};
    bool all_are_off = samplers[0].is_off && samplers[1].is_off && samplers[2].is_off;
    for (size_t i = 0; i < LENGTH_OF(samplers); i++) {
        if (!samplers[i].is_off)
            continue;
        checkup_add(checkup, all_are_off ? CHECK_PROBLEM : CHECK_WARNING, "turned-off",
                    "%s turns off the sampling of %s.", samplers[i].setting, samplers[i].what);
        checkup_advise(checkup, "Unset it.");
    }
    if (settings->mode == SETTINGS_MODE_STANDBY) {
        checkup_add(checkup, CHECK_NOTE, "standby",
                    "With PROF_MODE=standby, nothing is recorded until a collector attaches.");
        checkup_advise(checkup, "Use `prof attach`, or unset it.");
    }
}

static void check_room(struct checkup *checkup, const struct destination *destination)
{
    struct statvfs disk;
    bool has_size =
        destination->is_regular && fstatvfs(destination->descriptor, &disk) == 0 && disk.f_blocks;
    double free_bytes = has_size ? (double)disk.f_bavail * (double)disk.f_frsize : 0;
    if (!has_size) {
        checkup_add(checkup, CHECK_OK, "output", "The recording can be written.");
    } else if (free_bytes >= AMPLE_DISK_BYTES) {
        checkup_add(checkup, CHECK_OK, "output", "The recording can be written, with %s free.",
                    units_size(free_bytes).text);
    } else {
        checkup_add(checkup, disk.f_bavail ? CHECK_WARNING : CHECK_PROBLEM, "disk-full",
                    "The recording's disk has only %s free.", units_size(free_bytes).text);
        checkup_advise(checkup, "Make room, or name a file on another disk with -o.");
    }
}

/* A file that this makes is removed, and one that was there is left as it was. */
static void check_output(struct checkup *checkup)
{
    struct destination destination;
    struct error error;
    if (destination_open(&destination, checkup->settings.output, "NAME", (uint32_t)getpid(), NULL,
                         &error))
        check_room(checkup, &destination);
    else
        checkup_add_error(checkup, "unwritable-output", &error);
    destination_close(&destination);
}

static bool can_listen_in(const char *folder, struct error *error)
{
    struct shim_sockets sockets = {0};
    bool is_fit = discovery_add_folder(&sockets, folder, error);
    discovery_free(&sockets);
    if (!is_fit)
        return false;
    if (strlen(folder) + sizeof LONGEST_SOCKET_NAME > sizeof(struct sockaddr_un){0}.sun_path)
        return error_set(error, "the path %s is too long for a socket", folder);
    char *copy = memory_copy_string(folder);
    const char *place = access(folder, F_OK) == 0 ? folder : dirname(copy);
    is_fit = access(place, W_OK | X_OK) == 0 ||
             error_set(error, "cannot make a socket in %s: %s", folder, strerror(errno));
    free(copy);
    return is_fit;
}

static void check_socket_folder(struct checkup *checkup)
{
    char *folder = discovery_folder(checkup->settings.directory);
    struct error error;
    if (can_listen_in(folder, &error)) {
        checkup_add(checkup, CHECK_OK, "socket-folder", "Shims can listen in %s.", folder);
    } else {
        checkup_add(checkup, CHECK_WARNING, "unfit-folder", "Attaching will fail: %s.",
                    error.cause);
        checkup_advise(checkup, "Set PROF_DIR to a short path that only you can write to.");
    }
    free(folder);
}

void doctor_check_settings(struct checkup *checkup)
{
    check_values(checkup);
    check_names(checkup);
    check_what_is_on(checkup);
    check_output(checkup);
    check_socket_folder(checkup);
}
