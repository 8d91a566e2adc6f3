#include "ingest/lookup.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/proc_files.h"
#include "base/strings.h"
#include "ingest/attachables.h"
#include "ingest/discovery.h"

enum { MAX_CANDIDATES = 4, MAX_COMMAND_CHARACTERS = 50 };

#define SEE_PS "`prof ps` lists the processes that can be attached to"

enum fit { FIT_NONE, FIT_SCRIPT, FIT_PROGRAM };

static bool is_called(const char *path, const char *name)
{
    return path && (strcmp(path, name) == 0 || strcmp(path_base_name(path), name) == 0);
}

/* The first argument that is not a flag. */
static const char *script_in(const struct text *arguments)
{
    for (size_t offset = 0; offset < arguments->length;
         offset += strlen(arguments->bytes + offset) + 1) {
        if (offset && arguments->bytes[offset] != '-')
            return arguments->bytes + offset;
    }
    return NULL;
}

static enum fit fit_of(const struct procfs_process *process, const char *name)
{
    struct text arguments = {0};
    procfs_read_arguments(process, &arguments);
    char *program = procfs_program(process);
    enum fit fit = is_called(script_in(&arguments), name) ? FIT_SCRIPT : FIT_NONE;
    if (strcmp(process->name, name) == 0 || is_called(program, name) ||
        is_called(text_string(&arguments), name))
        fit = FIT_PROGRAM;
    free(program);
    text_free(&arguments);
    return fit;
}

static void keep_best_fits(struct attachables *found, const char *name)
{
    enum fit best = FIT_SCRIPT;
    size_t kept = 0;
    for (size_t i = 0; i < found->list.count; i++) {
        enum fit fit = fit_of(&found->list.items[i], name);
        if (fit > best) {
            best = fit;
            kept = 0;
        }
        if (fit == best)
            found->list.items[kept++] = found->list.items[i];
    }
    found->list.count = kept;
}

static bool has_ancestor_in(const struct attachables *found, const struct procfs_process *process)
{
    for (pid_t pid = process->parent_pid; pid > 0;
         pid = process->is_out_of_sight ? 0 : procfs_parent(pid)) {
        for (size_t i = 0; i < found->list.count; i++) {
            const struct procfs_process *other = &found->list.items[i];
            if (other->pid == pid && other->is_out_of_sight == process->is_out_of_sight &&
                (!other->is_out_of_sight ||
                 other->identity.pid_namespace == process->identity.pid_namespace))
                return true;
        }
    }
    return false;
}

static bool refuse_ambiguous(const struct attachables *roots, const char *name, struct error *error)
{
    struct text candidates = {0};
    for (size_t i = 0; i < roots->list.count && i < MAX_CANDIDATES; i++) {
        struct text command = {0};
        procfs_add_command(&command, &roots->list.items[i], false);
        text_add(&candidates, i ? ", " : "");
        procfs_add_pid(&candidates, &roots->list.items[i]);
        text_add(&candidates, " (");
        /* The program's folder would leave no room for the arguments that tell them apart. */
        const char *brief = text_string(&command);
        const char *slash = *brief == '\'' ? NULL : memrchr(brief, '/', strcspn(brief, " "));
        text_add_cut(&candidates, slash ? slash + 1 : brief, MAX_COMMAND_CHARACTERS);
        text_add(&candidates, ")");
        text_free(&command);
    }
    error_set(error, "%zu unrelated processes are called '%s'", roots->list.count, name);
    error_advise(error, "Give a pid: %s%s.", text_string(&candidates),
                 roots->list.count > MAX_CANDIDATES ? ", or another from `prof ps`" : "");
    text_free(&candidates);
    return false;
}

/* Frees the list. Sets the error only if several fit. */
static enum lookup_result choose(struct attachables *found, const char *name,
                                 struct procfs_process *process, struct error *error)
{
    struct attachables roots = {0};
    keep_best_fits(found, name);
    for (size_t i = 0; i < found->list.count; i++) {
        if (!has_ancestor_in(found, &found->list.items[i]))
            array_push(&roots.list, found->list.items[i]);
    }
    enum lookup_result result = LOOKUP_NONE;
    if (roots.list.count == 1) {
        *process = roots.list.items[0];
        result = LOOKUP_FOUND;
    } else if (roots.list.count) {
        refuse_ambiguous(&roots, name, error);
        result = LOOKUP_FAILED;
    }
    array_free(&roots.list);
    array_free(&found->list);
    return result;
}

enum lookup_result lookup_with_shim(const char *name, const char *directory,
                                    struct procfs_process *process, struct error *error)
{
    struct attachables found;
    bool is_complete = attachables_list(&found, directory, error);
    enum lookup_result result = choose(&found, name, process, error);
    if (result == LOOKUP_NONE && is_complete) {
        error_set(error, "no process with the shim is called '%s'", name);
        error_advise(error, SEE_PS "; give any other's pid to be told how to start it.");
    }
    return result;
}

enum lookup_result lookup_any(const char *name, struct procfs_process *process, struct error *error)
{
    struct attachables found = {0};
    struct pids pids = proc_list_pids();
    for (size_t i = 0; i < pids.list.count; i++) {
        pid_t pid = pids.list.items[i];
        struct procfs_process other;
        if (pid != getpid() && procfs_describe(pid, &other) && !other.has_ended)
            array_push(&found.list, other);
    }
    array_free(&pids.list);
    return choose(&found, name, process, error);
}

bool lookup_is_pid(const char *word)
{
    size_t length = strspn(word, DIGITS);
    const char *rest = word + length;
    return length && (!*rest || (*rest == '@' && rest[1] && has_only_digits(rest + 1)));
}

static bool listens_in_sight(pid_t pid, const char *directory)
{
    struct shim_sockets sockets = {0};
    struct error unfit_folder;
    discovery_add_usual(&sockets, directory, &unfit_folder);
    discovery_locate_all(&sockets);
    bool listens = false;
    for (size_t i = 0; i < sockets.list.count; i++)
        listens |= sockets.list.items[i].pid == pid;
    discovery_free(&sockets);
    return listens;
}

/* A bare pid means one of prof's own namespace, if that has a shim. */
static enum lookup_result lookup_unseen(const char *word, const char *directory,
                                        struct procfs_process *process, struct error *error)
{
    char *end;
    long pid = strtol(word, &end, DECIMAL);
    unsigned long pid_namespace = *end ? strtoul(end + 1, NULL, DECIMAL) : 0;
    struct attachables found = {0};
    if (pid <= INT_MAX && pid_namespace <= UINT32_MAX)
        attachables_list_unseen(&found, directory,
                                (struct identity){(uint32_t)pid_namespace, (pid_t)pid});
    enum lookup_result result = LOOKUP_FOUND;
    if (!found.list.count || (!*end && listens_in_sight((pid_t)pid, directory))) {
        result = LOOKUP_NONE;
    } else if (found.list.count == 1) {
        *process = found.list.items[0];
    } else {
        refuse_ambiguous(&found, word, error);
        result = LOOKUP_FAILED;
    }
    array_free(&found.list);
    return result;
}

bool lookup_process(const char *pid_or_name, const char *directory, struct procfs_process *process,
                    struct error *error)
{
    if (!*pid_or_name) {
        error_set(error, "the pid or name is empty");
        return error_advise(error, SEE_PS ".");
    }
    if (!lookup_is_pid(pid_or_name))
        return lookup_with_shim(pid_or_name, directory, process, error) == LOOKUP_FOUND;
    enum lookup_result unseen = lookup_unseen(pid_or_name, directory, process, error);
    if (unseen != LOOKUP_NONE)
        return unseen == LOOKUP_FOUND;
    long pid = strtol(pid_or_name, NULL, DECIMAL);
    if (pid > INT_MAX || strchr(pid_or_name, '@') || !procfs_describe((pid_t)pid, process))
        error_set(error, "there is no process %s", pid_or_name);
    else if (process->has_ended)
        error_set(error, "%s (%d) has ended", process->name, process->pid);
    else
        return true;
    return error_advise(error, SEE_PS ".");
}
