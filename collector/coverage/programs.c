/* The programs that ran without the shim. */
#include "coverage/audit.h"

enum { MAX_NAMED_PROGRAMS = 3, MAX_NAME_CHARACTERS = 40 };

static const struct {
    const char *name;
    const char *cause;
    const char *next_step;
} advice[OBSTACLES] = {
    [OBSTACLE_STATIC] = {"static", "statically linked", "Link it dynamically."},
    [OBSTACLE_SETUID] = {"setuid", "setuid, setgid or with capabilities",
                         "Run a plain copy of it."},
    [OBSTACLE_FOREIGN] = {"foreign", "not built for x86-64 and glibc", "Run a build that is."},
    [OBSTACLE_ENVIRONMENT] = {"environment", "started with a cleared environment",
                              "Keep LD_PRELOAD and the PROF_ variables set."},
    [OBSTACLE_OTHER_USER] = {"other-user", "started after a change of user",
                             "Run `prof record` as root, or profile as that user."},
    [OBSTACLE_UNKNOWN] = {"unknown", "no data arrived from it",
                          "Ask `prof doctor` about the program, or record with --debug."},
};

struct tally {
    const char *name;
    int64_t cpu_us;
    size_t count;
};

const char *coverage_obstacle_name(enum obstacle obstacle)
{
    return advice[obstacle].name;
}

static int compare_tallies(const void *left, const void *right)
{
    return COMPARE(((const struct tally *)right)->cpu_us, ((const struct tally *)left)->cpu_us);
}

/* The children of a process that was attached to are no part of what was asked for. */
static bool was_asked_for(const struct profile *profile, const struct process *process)
{
    const struct process *parent = &profile->processes.items[process->parent];
    return profile->launch.command || process->cpu_hz || process->heap_mode ||
           parent->start_us <= parent->program_start_us;
}

/* False if it ran outside the range. One that nobody reaped is taken to keep a core busy. */
static bool add_program(const struct audit *audit, struct unseen *sum,
                        const struct process *process)
{
    const struct profile *profile = audit->profile;
    bool is_gone = process_is_gone(process);
    struct hole hole = hole_between(0, HOLE_NONE, process->unprofiled_from_us,
                                    is_gone ? process->end_us : profile->end_us);
    hole.cpu_us = process->missing_cpu_us;
    if (!hole_clip(&hole, audit->scope->from_us, audit->scope->to_us))
        return false;
    sum->process_count++;
    sum->time_us += (double)hole.missing_us;
    sum->cpu_us += (double)hole.cpu_us;
    sum->estimated_cpu_us += process->has_kernel_cpu ? 0 : (double)hole.missing_us;
    sum->is_unbounded |= !is_gone && !process->parent;
    sum->lacks |= was_asked_for(profile, process) ? ON_ALL : 0;
    return true;
}

static void add_obstacle(struct audit *audit, enum obstacle obstacle)
{
    const struct profile *profile = audit->profile;
    ARRAY(struct tally) tallies = {0};
    struct map by_name = {0};
    struct unseen sum = {.is_elsewhere = true};
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->obstacle != obstacle || !audit->scope->keeps_process[i] ||
            !add_program(audit, &sum, process))
            continue;
        uint32_t *index = map_at(&by_name, (uintptr_t)process->name, 0);
        if (*index == MAP_ABSENT)
            *index = (uint32_t)tallies.count;
        array_extend(&tallies, (size_t)*index + 1);
        tallies.items[*index].name = process->name;
        tallies.items[*index].cpu_us += process->missing_cpu_us;
        tallies.items[*index].count++;
    }
    map_free(&by_name);
    if (!tallies.count)
        return;

    struct text cause = {0};
    array_sort(&tallies, compare_tallies);
    text_format(&cause, "Not profiled (%s):", advice[obstacle].cause);
    for (size_t i = 0; i < tallies.count && i < MAX_NAMED_PROGRAMS; i++) {
        text_add(&cause, i ? ", " : " ");
        text_add_cut(&cause, tallies.items[i].name, MAX_NAME_CHARACTERS);
        if (tallies.items[i].count > 1)
            text_format(&cause, " ×%zu", tallies.items[i].count);
    }
    if (tallies.count > MAX_NAMED_PROGRAMS)
        text_format(&cause, " and %zu more", tallies.count - MAX_NAMED_PROGRAMS);
    text_format(&cause, ". The graphs lack %s of CPU time.",
                sum.cpu_us > 0 ? units_time(sum.cpu_us).text : "an unknown amount");
    sum.warning =
        warning_make("unprofiled-exec", ON_ALL, text_take(&cause), advice[obstacle].next_step);
    array_push(&audit->coverage->parts, sum);
    array_free(&tallies);
}

/* Its stream ends in an exec, and nothing names the program. */
static bool ran_unnamed(const struct audit *audit, size_t index, const void *context)
{
    const struct process *process = &audit->profile->processes.items[index];
    (void)context;
    return process->ending == PROCESS_EXECED && !process->obstacle &&
           audit->scope->keeps_process[index] && process->end_us < audit->scope->to_us;
}

static void add_unnamed(struct audit *audit)
{
    const struct process *first;
    size_t count = audit_count_processes(audit, ran_unnamed, NULL, &first);
    if (!count)
        return;
    struct text cause = {0};
    audit_name_processes(&cause, first, count);
    text_add(&cause, " went on to run a program that was not profiled.");
    struct unseen *part = audit_add(audit,
                                    warning_make("unprofiled-exec", ON_ALL, text_take(&cause),
                                                 advice[OBSTACLE_UNKNOWN].next_step),
                                    ON_ALL);
    part->process_count = count;
    part->is_elsewhere = part->is_unbounded = true;
}

void audit_programs(struct audit *audit)
{
    for (enum obstacle obstacle = OBSTACLE_STATIC; obstacle < OBSTACLES; obstacle++)
        add_obstacle(audit, obstacle);
    /* In a store each program is a service of its own, and a file that ends early explains it. */
    if (!audit->profile->is_from_store && audit->file_end == NO_PART)
        add_unnamed(audit);
}
