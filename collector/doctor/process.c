/* A running process: whether its shim answers, what confines it, and the files that it runs. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/proc_files.h"
#include "base/strings.h"
#include "doctor/binaries.h"
#include "doctor/doctor.h"
#include "ingest/approach.h"

static bool check_shim(struct checkup *checkup, const struct procfs_process *process,
                       bool show_secrets)
{
    struct approach approach = {.greeting.kind = CONTROL_ATTACH};
    struct error error;
    struct text pid = {0};
    procfs_add_pid(&pid, process);
    bool answers = approach_open(&approach, text_string(&pid), checkup->settings.directory,
                                 show_secrets, &error);
    approach_close(&approach);
    text_free(&pid);
    if (answers)
        checkup_add(checkup, CHECK_OK, "attachable", "The shim in %s (%d) answers.", process->name,
                    process->pid);
    else
        checkup_add_error(checkup, "cannot-attach", &error);
    return answers;
}

static int64_t seccomp_filters_of(pid_t pid)
{
    struct text status = {0};
    proc_read(pid, "status", &status);
    int64_t count = proc_number(&status, "Seccomp_filters:");
    text_free(&status);
    return count;
}

/* Filters that prof has too are the container's, and the machine's checks cover them. */
static void check_seccomp(struct checkup *checkup, const struct procfs_process *process)
{
    if (seccomp_filters_of(process->pid) <= seccomp_filters_of(getpid()))
        return;
    checkup_add(checkup, CHECK_WARNING, "seccomp",
                "It has a seccomp filter, and the shim stops when a program installs one.");
    checkup_advise(checkup, "Turn the program's sandbox off while you profile it.");
}

/* The kernel gives such a process's files in /proc to root. */
static void check_dumpable(struct checkup *checkup, const struct procfs_process *process)
{
    char *path = memory_format("/proc/%d/status", process->pid);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_uid != process->uid) {
        checkup_add(checkup, CHECK_WARNING, "not-dumpable",
                    "It is not dumpable, so only root can attach, and waits may have no stacks.");
        checkup_advise(checkup, "Start it as its final user, or have it call "
                                "prctl(PR_SET_DUMPABLE, 1).");
    }
    free(path);
}

static void check_libraries(struct checkup *checkup, pid_t pid, const char *program)
{
    struct text maps = {0};
    struct libraries libraries = {0};
    proc_read(pid, "maps", &maps);
    const char *previous = "";
    for (char *rest = maps.bytes; rest;) {
        char *line = strsep(&rest, "\n");
        char *path = strchr(line, '/');
        if (!path || !memmem(line, (size_t)(path - line), "r-xp", strlen("r-xp")))
            continue;
        bool is_deleted = string_cut_suffix(path, PROC_DELETED_MARK);
        if (strcmp(path, program) == 0 || strcmp(path, previous) == 0)
            continue;
        previous = path;
        if (!is_deleted) {
            array_push(&libraries.paths, path);
        } else if (strstr(path_base_name(path), ".so")) {
            checkup_add(checkup, CHECK_WARNING, "library-replaced",
                        "%s was deleted or replaced, so only root can name all its functions.",
                        path);
            checkup_advise(checkup, "Restart the process.");
        }
    }
    binaries_check_libraries(checkup, &libraries);
    array_free(&libraries.paths);
    text_free(&maps);
}

static void check_in_sight(struct checkup *checkup, const struct procfs_process *process,
                           bool show_secrets)
{
    char *image = memory_format("/proc/%d/exe", process->pid);
    char *program = proc_link(process->pid, "exe");
    struct traits traits;
    bool is_known = program && traits_read(&traits, image, program, &checkup->search);
    if (!is_known || binaries_check_obstacles(checkup, image, path_base_name(program), &traits)) {
        if (!check_shim(checkup, process, show_secrets))
            check_seccomp(checkup, process);
        check_dumpable(checkup, process);
        if (is_known) {
            binaries_check_program(checkup, path_base_name(program), &traits);
            check_libraries(checkup, process->pid, program);
        }
    }
    free(program);
    free(image);
}

void doctor_check_process(struct checkup *checkup, const struct procfs_process *process,
                          bool show_secrets)
{
    if (process->is_out_of_sight) {
        check_shim(checkup, process, show_secrets);
        checkup_add(checkup, CHECK_NOTE, "out-of-sight",
                    "It is in another container, so its files were not checked.");
        checkup_advise(checkup, "Run `prof doctor` in that container, or on the host.");
        return;
    }
    struct root *root = root_new(process->pid);
    if (root && !root_shares_mounts(root)) {
        checkup->search.root = root;
        checkup->search.shuns_own_files = true;
    }
    check_in_sight(checkup, process, show_secrets);
    checkup->search = (struct search){.shelf = checkup->search.shelf};
    root_free(root);
}
