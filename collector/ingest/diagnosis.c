#include "ingest/diagnosis.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/proc_files.h"
#include "base/strings.h"
#include "ingest/program.h"
#include "ingest/shim_path.h"
#include "profile/command_line.h"
#include "wire/control.h"

static const struct refusal {
    const char *line;
    const char *reason;
    const char *next_step;
} refusals[] = {
    {CONTROL_REFUSED_USER, "it belongs to another user", "Run prof as that user, or as root."},
    {CONTROL_REFUSED_PROTECTED, "it has made itself not dumpable, to guard its memory",
     "Run prof as root."},
    {CONTROL_REFUSED_FULL, "it has as many collectors as it can serve",
     "End another `prof attach` or `prof top`, and try again."},
};

static const struct refusal obstacles[] = {
    [OBSTACLE_STATIC] = {.reason = "is linked statically", .next_step = "Link it dynamically."},
    [OBSTACLE_SETUID] = {.reason = "gains privileges when it starts",
                         .next_step = "Run a copy that has no setuid bit or capabilities."},
    [OBSTACLE_FOREIGN] = {.reason = "is not built for x86-64 and glibc",
                          .next_step = "Build it for those."},
};

bool diagnosis_obstacle(const char *name, enum obstacle obstacle, struct error *error)
{
    error_set(error, "%s %s, so the shim cannot be preloaded into it", name,
              obstacles[obstacle].reason);
    return error_advise(error, "%s", obstacles[obstacle].next_step);
}

bool diagnosis_refused(const struct procfs_process *process, const char *line, struct error *error)
{
    for (size_t i = 0; i < LENGTH_OF(refusals); i++) {
        if (strcmp(line, refusals[i].line) != 0)
            continue;
        error_set(error, "the shim in %s (%d) refused: %s", process->name, process->pid,
                  refusals[i].reason);
        return error_advise(error, "%s", refusals[i].next_step);
    }
    error_set(error, "the shim in %s (%d) answered '%.*s'", process->name, process->pid,
              (int)strcspn(line, "\n"), line);
    return error_advise(error, "Use the prof that came with its " SHIM_NAME ".");
}

bool diagnosis_silent(const struct procfs_process *process, struct error *error)
{
    if (process->is_stopped) {
        error_set(error, "%s (%d) is stopped, so its shim cannot answer", process->name,
                  process->pid);
        return error_advise(error, "Let it go on, with `kill -CONT %d` or from its debugger.",
                            process->pid);
    }
    error_set(error, "the shim in %s (%d) did not answer", process->name, process->pid);
    return error_advise(error, "It may be frozen, short of CPU time, or busy with a scan: try "
                               "again.");
}

bool diagnosis_add_standby_settings(struct text *line, const char *other_preloads,
                                    struct error *error)
{
    char *shim = shim_path_find(error);
    if (!shim)
        return false;
    char *preloads = shim_path_before(shim, other_preloads);
    text_add(line, "LD_PRELOAD=");
    command_line_quote(line, preloads);
    text_add(line, " PROF_MODE=standby");
    free(preloads);
    free(shim);
    return true;
}

static const char *preloads_in(const struct text *environment)
{
    for (size_t at = 0; at < environment->length; at += strlen(environment->bytes + at) + 1) {
        if (string_starts_with(environment->bytes + at, "LD_PRELOAD="))
            return strchr(environment->bytes + at, '=') + 1;
    }
    return NULL;
}

/* False if they would not start it: it has written a title over them. */
static bool add_arguments(struct text *line, pid_t pid, bool show_secrets)
{
    struct text arguments = {0};
    proc_read(pid, "cmdline", &arguments);
    if (!show_secrets)
        command_line_mask(&arguments);
    for (size_t at = 0; at < arguments.length; at += strlen(arguments.bytes + at) + 1) {
        text_add(line, " ");
        command_line_quote(line, arguments.bytes + at);
    }
    const char *first = text_string(&arguments);
    char *program = proc_link(pid, "exe");
    bool is_title = strchr(first, ' ') &&
                    (!program || strcmp(path_base_name(first), path_base_name(program)) != 0);
    bool is_command = *first && *first != '-' && !is_title;
    free(program);
    text_free(&arguments);
    return is_command;
}

static bool survives_printing(const struct text *line)
{
    struct text clean = {0};
    text_add_clean(&clean, line->bytes, line->length);
    bool is_same = clean.length == line->length;
    text_free(&clean);
    return is_same && line->length < ERROR_MAX_BYTES;
}

static void advise_restart(const struct procfs_process *process, bool show_secrets,
                           struct error *error)
{
    struct text environment = {0};
    struct text line = {0};
    proc_read(process->pid, "environ", &environment);
    if (diagnosis_add_standby_settings(&line, preloads_in(&environment), error)) {
        size_t settings_length = line.length;
        bool is_exact =
            add_arguments(&line, process->pid, show_secrets) && survives_printing(&line);
        char *folder = proc_link(process->pid, "cwd");
        error_set(error,
                  "%s (%d) was started without the shim; start it again%s%s with:", process->name,
                  process->pid, folder ? " in " : "", folder ? folder : "");
        error_advise(error, "%.*s%s", (int)(is_exact ? line.length : settings_length), line.bytes,
                     is_exact ? "" : " COMMAND...");
        free(folder);
    }
    text_free(&line);
    text_free(&environment);
}

static bool has_shim(pid_t pid)
{
    struct text maps = {0};
    proc_read(pid, "maps", &maps);
    bool is_loaded = strstr(text_string(&maps), "/" SHIM_NAME) != NULL;
    text_free(&maps);
    return is_loaded;
}

static enum obstacle obstacle_of(pid_t pid)
{
    char *program = memory_format("/proc/%d/exe", pid);
    enum obstacle obstacle = program_obstacle(program);
    free(program);
    return obstacle;
}

bool diagnosis_unreachable(const struct procfs_process *process, bool show_secrets,
                           struct error *error)
{
    enum obstacle obstacle;
    if (process->is_out_of_sight) {
        error_set(error, "the shim in %s (%d), in another container, cannot be reached",
                  process->name, process->pid);
        error_advise(error,
                     "It has ended, or is another user's: run prof as that user, or as root.");
    } else if (geteuid() != 0 && geteuid() != process->uid) {
        struct text user = {0};
        procfs_add_user(&user, process->uid);
        error_set(error, "%s (%d) belongs to another user, %s", process->name, process->pid,
                  text_string(&user));
        error_advise(error, "Run prof as that user, or as root.");
        text_free(&user);
    } else if (has_shim(process->pid)) {
        error_set(error, "%s (%d) has the shim, but it listens at no socket that prof can reach",
                  process->name, process->pid);
        error_advise(error, "Its socket was removed, its PROF_DIR is unfit, or a sandbox stopped "
                            "the shim: start it with PROF_DEBUG=1 to see which.");
    } else if ((obstacle = obstacle_of(process->pid)) != OBSTACLE_NONE) {
        char *name = memory_format("%s (%d)", process->name, process->pid);
        diagnosis_obstacle(name, obstacle, error);
        free(name);
    } else if (namespaces_differ(process->pid, "mnt") && namespaces_differ(process->pid, "pid")) {
        error_set(error, "%s (%d) was started without the shim, in a container", process->name,
                  process->pid);
        error_advise(error, "Copy or mount " SHIM_NAME
                            " into it, and start it again with LD_PRELOAD=/PATH/" SHIM_NAME
                            " PROF_MODE=standby.");
    } else {
        advise_restart(process, show_secrets, error);
    }
    return false;
}
