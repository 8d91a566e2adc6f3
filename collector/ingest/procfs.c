#include "ingest/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/proc_files.h"
#include "profile/command_line.h"

/* Numbered as in proc(5). */
enum stat_field {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_THREADS = 20,
    STAT_START = 22,
    STAT_RESIDENT = 24,
    STAT_EXIT_CODE = 52
};

void procfs_read_arguments(const struct procfs_process *process, struct text *arguments)
{
    text_truncate(arguments, 0);
    if (process->is_out_of_sight)
        text_add_bytes(arguments, process->told_arguments, process->told_arguments_bytes);
    else
        proc_read(process->pid, "cmdline", arguments);
}

char *procfs_program(const struct procfs_process *process)
{
    return process->is_out_of_sight ? NULL : proc_link(process->pid, "exe");
}

void procfs_add_pid(struct text *line, const struct procfs_process *process)
{
    text_format(line, "%d", process->pid);
    if (process->is_out_of_sight)
        text_format(line, "@%u", process->identity.pid_namespace);
}

/* The name, which is field 2, can itself hold spaces and brackets. */
static const char *stat_field(const struct text *stat, enum stat_field field)
{
    const char *next = strrchr(text_string(stat), ')');
    for (int at = STAT_STATE - 1; next && at < (int)field; at++)
        next = strchr(next + 1, ' ');
    return next ? next + 1 : "";
}

static int64_t stat_number(const struct text *stat, enum stat_field field)
{
    return strtoll(stat_field(stat, field), NULL, DECIMAL);
}

static bool parse_stat(const struct text *stat, struct procfs_process *process)
{
    const char *name_start = strchr(text_string(stat), '(');
    const char *name_end = strrchr(text_string(stat), ')');
    if (!name_start || !name_end)
        return false;
    snprintf(process->name, sizeof process->name, "%.*s", (int)(name_end - name_start - 1),
             name_start + 1);
    char state = *stat_field(stat, STAT_STATE);
    process->is_stopped = state == 'T' || state == 't';
    /* A main thread that left before the others is a zombie too. */
    process->has_ended = (state == 'Z' || state == 'X') && stat_number(stat, STAT_THREADS) <= 1;
    process->parent_pid = (pid_t)stat_number(stat, STAT_PARENT);
    process->age_us = clock_read_us(CLOCK_BOOTTIME) -
                      stat_number(stat, STAT_START) * SECOND_US / sysconf(_SC_CLK_TCK);
    process->resident_bytes = stat_number(stat, STAT_RESIDENT) * sysconf(_SC_PAGESIZE);
    process->wait_status = (int)stat_number(stat, STAT_EXIT_CODE);
    return true;
}

bool procfs_describe(pid_t pid, struct procfs_process *process)
{
    struct text contents = {0};
    proc_read(pid, "status", &contents);
    *process = (struct procfs_process){.pid = (pid_t)proc_number(&contents, "Tgid:"),
                                       .uid = (uid_t)proc_number(&contents, "Uid:")};
    process->identity = namespaces_identify(process->pid);
    bool ok = proc_read(process->pid, "stat", &contents) && parse_stat(&contents, process);
    text_free(&contents);
    return ok;
}

pid_t procfs_parent(pid_t pid)
{
    struct text stat = {0};
    proc_read(pid, "stat", &stat);
    pid_t parent = (pid_t)stat_number(&stat, STAT_PARENT);
    text_free(&stat);
    return parent;
}

void procfs_add_command(struct text *line, const struct procfs_process *process, bool show_secrets)
{
    struct text arguments = {0};
    struct text raw = {0};
    procfs_read_arguments(process, &arguments);
    /* A program that sets its own title pads it with zeros. */
    while (arguments.length && !arguments.bytes[arguments.length - 1])
        text_truncate(&arguments, arguments.length - 1);
    command_line_format(&raw, arguments.bytes, arguments.length, show_secrets);
    const char *command = raw.length ? raw.bytes : process->name;
    text_add_clean(line, command, strlen(command));
    text_free(&raw);
    text_free(&arguments);
}

void procfs_add_user(struct text *line, uid_t uid)
{
    const struct passwd *user = getpwuid(uid);
    if (user)
        text_add_clean(line, user->pw_name, strlen(user->pw_name));
    else
        text_format(line, "%u", uid);
}
