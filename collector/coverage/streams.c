/* The holes in the selected processes' time, by cause. */
#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "coverage/audit.h"

/* Dying takes a few milliseconds of CPU time. */
enum { QUIET_CPU_US = 20 * MILLISECOND_US };

/* Deaths are told apart by how the process ended. */
enum { GROUP_OUT_OF_MEMORY = HOLE_CAUSES, GROUP_DIED, GROUPS };

static const struct {
    const char *code;
    const char *why;
    const char *next_step;
    bool is_upper_bound; /* Nothing says just when the loss began or ended. */
    double quiet_share;  /* Every death loses a moment, which under this share goes unmentioned. */
} advice[GROUPS] = {
    [HOLE_MISSED_CHUNKS] = {"gaps", "chunks of its data did not reach the recording",
                            "Record again, on a less busy machine or a faster disk.", true, 0},
    [HOLE_NO_END] = {"missing-end", "it ended, and its last data did not arrive",
                     "Record again. An exit by a raw system call, as in Go, always loses up to "
                     "100 ms.",
                     true, 0},
    [HOLE_KILLED] = {"killed", "a signal killed it", "Let it exit by itself, or run it longer.",
                     true, 0.05},
    [GROUP_OUT_OF_MEMORY] = {"oom-killed", "the kernel ran out of memory and killed it",
                             "See what was growing with `prof leaks` on this recording.", true, 0},
    [GROUP_DIED] = {"died", "it died, and nothing says why",
                    "Its parent has the exit status, and `dmesg` shows a lack of memory.", true, 0},
    [HOLE_UNFINISHED] = {"unfinished", NULL, "Take live memory as a snapshot, not as leaks.", false,
                         0},
    [HOLE_SHIM_STOPPED] = {"stopped", "profiling stopped while it ran",
                           "Record again with --debug to see why.", false, 0},
    [HOLE_NEVER_ARRIVED] = {"unprofiled-child", NULL, "Record again with --debug to see why.",
                            false, 0},
    [HOLE_NOT_CONNECTED] = {"not-connected", "it was running, and nothing was recording it",
                            "Keep the collector running, or choose another range.", false, 0},
    [HOLE_SERVER_STOPPED] = {"server-down", "`prof serve` had been stopped",
                             "Choose a range for which the server was running.", false, 0},
    [HOLE_WRITE_FAILED] = {"disk-full", "`prof serve` could not write to its store",
                           "Free some space on the store's disk, or lower --max-size.", false, 0},
    [HOLE_DAMAGED_SLICE] = {"gaps", "a slice of the store is damaged",
                            "Check the store's disk, and choose another range.", false, 0},
    [HOLE_HUNG_UP] = {"missing-end", "its connection closed before its last data",
                      "Let it exit by itself, while the server is running.", true, 0.01},
    [HOLE_NOT_STORED] = {"not-stored", "the store holds nothing of it for that time",
                         "See whether `prof serve` was running then, and had room on its disk.",
                         false, 0},
};

struct group {
    struct unseen sum;
    const struct process *first;
    double longest_us;
    size_t hole_count;
    bool is_open_ended; /* Some hole runs on past its process's last record. */
    struct map processes;
};

static size_t group_of(const struct profile *profile, const struct hole *hole)
{
    enum process_ending ending = profile->processes.items[hole->process].ending;
    if (hole->cause != HOLE_KILLED)
        return hole->cause;
    if (ending == PROCESS_OUT_OF_MEMORY)
        return GROUP_OUT_OF_MEMORY;
    return ending == PROCESS_DIED ? GROUP_DIED : HOLE_KILLED;
}

static uint32_t types_lacking(const struct audit *audit, const struct hole *hole)
{
    const struct process *process = &audit->profile->processes.items[hole->process];
    uint32_t snapshots = (ON_LIVE | ON_MAPPED) & ~(1U << TYPE_PEAK);
    if (hole->heap_until_us < lesser(audit->scope->to_us, process->end_us))
        return ON_ALL & ~snapshots;
    /* A scan speaks for the moment that it was made, whatever befalls the process later. */
    bool is_death = hole->cause == HOLE_KILLED || hole->cause == HOLE_UNFINISHED;
    return is_death && process->scan.is_done ? ON_ALL & ~ON_VERDICTS : ON_ALL;
}

/* The kernel adds a process's time to its parent's only if the parent waits for it, so an unseen
 * child's figure is just a floor. What a process did before its sandbox says nothing of the rest.
 */
static bool is_of_unknown_size(const struct audit *audit, const struct hole *hole)
{
    return hole->cause == HOLE_NEVER_ARRIVED ||
           (hole->cause == HOLE_SHIM_STOPPED && audit->shim_stop != NO_PART &&
            hole->cpu_us == HOLE_CPU_UNKNOWN);
}

static void add_amounts(const struct audit *audit, struct unseen *sum, const struct hole *hole)
{
    const struct coverage *coverage = audit->coverage;
    const struct process *process = &audit->profile->processes.items[hole->process];
    double missing_us = (double)hole->missing_us;
    sum->lacks |= types_lacking(audit, hole);
    if (!hole->process) {
        double share = missing_us / fmax(coverage->elapsed_us - missing_us, 1);
        sum->is_unbounded |= missing_us >= coverage->elapsed_us;
        sum->time_us += fmax(share * coverage->seen_us, missing_us);
        sum->estimated_cpu_us += share * coverage->seen_cpu_us;
        return;
    }
    sum->time_us += missing_us;
    sum->is_unbounded |= is_of_unknown_size(audit, hole);
    if (hole->cpu_us == HOLE_CPU_UNKNOWN) {
        sum->estimated_cpu_us += missing_us * audit->cpu_rates[hole->process];
        return;
    }
    sum->cpu_us += (double)hole->cpu_us;
    if (hole_is_in_cpu_time(hole) && process->cpu_hz && !process->gates)
        sum->counted_cpu_us += (double)hole->cpu_us;
}

/* The part that says why the hole's stream stopped, if there is one. */
static int explanation_of(const struct audit *audit, enum hole_cause cause)
{
    if (cause == HOLE_SHIM_STOPPED && audit->shim_stop != NO_PART)
        return audit->shim_stop;
    bool is_tail = cause == HOLE_NO_END || cause == HOLE_UNFINISHED || cause == HOLE_KILLED ||
                   cause == HOLE_NEVER_ARRIVED || cause == HOLE_SHIM_STOPPED;
    return is_tail ? audit->file_end : NO_PART;
}

static void add_to_group(const struct audit *audit, struct group *group, const struct hole *hole)
{
    const struct process *process = &audit->profile->processes.items[hole->process];
    add_amounts(audit, &group->sum, hole);
    *map_at(&group->processes, hole->process, 0) = 0;
    group->first = group->first ? group->first : process;
    group->longest_us = fmax(group->longest_us, (double)hole->missing_us);
    group->is_open_ended |= hole->end_us > process->end_us;
    group->hole_count++;
}

static char *describe(const struct group *group, size_t index)
{
    const struct unseen *sum = &group->sum;
    struct text cause = {0};
    if (index == HOLE_UNFINISHED) {
        text_add(&cause, "No end is recorded for ");
        audit_name_processes(&cause, group->first, sum->process_count);
        text_add(&cause, ", so what came after the last record is unknown.");
    } else if (index == HOLE_NEVER_ARRIVED) {
        text_format(&cause, "No data arrived from %zu child%s of ", group->hole_count,
                    group->hole_count > 1 ? "ren" : "");
        audit_name_processes(&cause, group->first, sum->process_count);
        text_format(&cause,
                    ". The graphs lack %s of CPU time, and any descendant that was not waited for.",
                    units_time(sum->cpu_us).text);
    } else if (index == HOLE_DAMAGED_SLICE) {
        text_format(&cause, "Up to %s of process time is missing: %s.",
                    units_time(sum->time_us).text, advice[index].why);
    } else {
        text_format(&cause, "%s%s of ",
                    advice[index].is_upper_bound || group->is_open_ended ? "Up to " : "",
                    units_time(sum->time_us).text);
        audit_name_processes(&cause, group->first, sum->process_count);
        text_add(&cause, " is missing");
        if (sum->cpu_us > 0)
            text_format(&cause, ", with %s of CPU time", units_time(sum->cpu_us).text);
        text_format(&cause, ": %s.", advice[index].why);
    }
    return text_take(&cause);
}

static bool is_quiet(const struct audit *audit, const struct group *group, size_t index)
{
    const struct coverage *coverage = audit->coverage;
    const struct unseen *sum = &group->sum;
    double share = advice[index].quiet_share;
    /* Only a launched command's headline says how it ended. */
    if (index == HOLE_KILLED && !audit->profile->launch.command)
        return false;
    if (index == HOLE_KILLED && sum->estimated_cpu_us == 0)
        return sum->cpu_us < fmax(share * coverage->seen_cpu_us, QUIET_CPU_US);
    return sum->time_us < share * coverage->seen_us && group->longest_us < SECOND_US;
}

/* How a tool ended does not matter. Its other holes may hide a program that it started. */
static bool is_selected(const struct audit *audit, const struct hole *hole)
{
    if (hole->cause == HOLE_NO_END || hole->cause == HOLE_KILLED)
        return audit_judges(audit, hole->process);
    return audit->scope->keeps_process[hole->process];
}

void audit_holes(struct audit *audit)
{
    const struct profile *profile = audit->profile;
    struct group groups[GROUPS] = {0};
    for (size_t i = 0; i < profile->holes.list.count; i++) {
        struct hole hole = profile->holes.list.items[i];
        if ((hole.process && !is_selected(audit, &hole)) ||
            !hole_clip(&hole, audit->scope->from_us, audit->scope->to_us))
            continue;
        int explanation = explanation_of(audit, hole.cause);
        if (explanation == NO_PART)
            add_to_group(audit, &groups[group_of(profile, &hole)], &hole);
        else
            add_amounts(audit, &audit->coverage->parts.items[explanation], &hole);
    }
    for (size_t i = 0; i < GROUPS; i++) {
        struct group *group = &groups[i];
        if (!group->hole_count)
            continue;
        group->sum.process_count = i == HOLE_DAMAGED_SLICE ? 0 : group->processes.count;
        group->sum.is_elsewhere = i == HOLE_NEVER_ARRIVED;
        group->sum.is_quiet = is_quiet(audit, group, i);
        group->sum.warning =
            warning_make(advice[i].code, ON_ALL, describe(group, i), advice[i].next_step);
        array_push(&audit->coverage->parts, group->sum);
        map_free(&group->processes);
    }
}
