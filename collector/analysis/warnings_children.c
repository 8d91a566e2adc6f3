/* The warnings about programs that ran without the shim. */
#include <stdlib.h>

#include "analysis/warnings.h"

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
                             "Run prof as that user."},
    [OBSTACLE_UNKNOWN] = {"unknown", "the shim stepped aside, or was not reached in time",
                          "Ask `prof doctor` about the program, or record with --debug."},
};

struct tally {
    const char *name;
    int64_t cpu_us;
    size_t count;
};

const char *findings_obstacle_name(enum obstacle obstacle)
{
    return advice[obstacle].name;
}

static int compare_tallies(const void *left, const void *right)
{
    return COMPARE(((const struct tally *)right)->cpu_us, ((const struct tally *)left)->cpu_us);
}

static void add_obstacle(struct findings *findings, const struct profile *profile,
                         enum obstacle obstacle)
{
    ARRAY(struct tally) tallies = {0};
    struct map by_name = {0};
    int64_t missing_us = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->obstacle != obstacle)
            continue;
        uint32_t *index = map_at(&by_name, (uintptr_t)process->name, 0);
        if (*index == MAP_ABSENT)
            *index = (uint32_t)tallies.count;
        array_extend(&tallies, (size_t)*index + 1);
        tallies.items[*index].name = process->name;
        tallies.items[*index].cpu_us += process->missing_cpu_us;
        tallies.items[*index].count++;
        missing_us += process->missing_cpu_us;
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
                missing_us ? units_time(missing_us).text : "an unknown amount");
    warnings_add(findings, "unprofiled-exec", ON_ALL, text_take(&cause),
                 advice[obstacle].next_step);
    array_free(&tallies);
}

void warnings_add_unprofiled(struct findings *findings, const struct profile *profile)
{
    for (enum obstacle obstacle = OBSTACLE_STATIC; obstacle < OBSTACLES; obstacle++)
        add_obstacle(findings, profile, obstacle);
}
