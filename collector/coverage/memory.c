/* The memory that leak verdicts cannot speak for: heaps that were not scanned, and resident memory
 * that no heap or mapping explains. */
#include "base/memory.h"
#include "coverage/audit.h"

/* Threads' stacks and the program's own data are outside the heap too, and stay under these. */
enum { NOTABLE_BYTES = 32 << 20, NOTABLE_GROWTH_BYTES = 8 << 20 };

/* Of the growth, which must be this recent for the memory to count as still growing. */
static const double second_half_share = 0.25;

static bool lacks_last_data(const struct profile *profile, const struct process *process)
{
    for (size_t i = 0; i < profile->holes.list.count; i++) {
        const struct hole *hole = &profile->holes.list.items[i];
        if (&profile->processes.items[hole->process] == process && hole->cause == HOLE_NO_END &&
            hole->heap_until_us == INT64_MAX)
            return true;
    }
    return false;
}

static struct warning explain_no_scan(const struct profile *profile, const struct process *process,
                                      size_t count)
{
    static const char ask[] =
        "Run `prof leaks -- COMMAND`, or `prof leaks --pid PID` while it runs.";
    static const struct {
        const char *why;
        const char *next_step;
    } outcomes[] = {
        [WIRE_SCAN_DONE] = {"no scan was made", ask},
        [WIRE_SCAN_TOO_SLOW] = {"a scan would have held up its exit", ask},
        [WIRE_SCAN_UNREADABLE] =
            {"the kernel would not let its memory be read",
             "Run it with /proc mounted, and with no change of user or sandbox."},
        [WIRE_SCAN_NO_MEMORY] = {"there was no memory for a scan",
                                 "Raise `ulimit -v`, or sample fewer blocks, as with --heap 512k."},
        [WIRE_SCAN_NO_HEAP] = {"its heap was not being sampled",
                               "Start it without --heap off (PROF_HEAP)."},
    };
    size_t outcome = process->scan_outcome < LENGTH_OF(outcomes) ? process->scan_outcome : 0;
    const char *why = outcomes[outcome].why;
    const char *next_step = outcomes[outcome].next_step;
    if (!outcome && (process->ending == PROCESS_KILLED || process->ending == PROCESS_DIED ||
                     process->ending == PROCESS_OUT_OF_MEMORY)) {
        why = "it died before a scan";
        next_step = "Let it exit by itself, or run `prof leaks --pid PID` while it runs.";
    }
    if (!outcome && lacks_last_data(profile, process)) {
        why = "its last data did not arrive";
        next_step = "Record again, or run `prof leaks --pid PID` while it runs.";
    }
    struct text cause = {0};
    text_add(&cause, "Lost blocks were not looked for in ");
    audit_name_processes(&cause, process, count);
    text_format(&cause, ": %s.", why);
    return warning_make("not-scanned", 1U << TYPE_LOST, text_take(&cause), next_step);
}

void audit_scans(struct audit *audit)
{
    const struct coverage_scope *scope = audit->scope;
    if (scope->heap_count && !scope->unscanned)
        return;
    struct warning warning =
        scope->unscanned
            ? explain_no_scan(audit->profile, scope->unscanned, scope->unscanned_count)
            : warning_because("no-match", "None of the selected processes has a heap to judge.",
                              "Drop any filters, and keep LD_PRELOAD and the PROF_ variables set.");
    struct unseen *part = audit_add(audit, warning, 1U << TYPE_LOST);
    part->process_count = scope->unscanned_count;
    part->is_quiet = part->is_unbounded = true;
}

/* Three of one process's readings. */
struct readings {
    const struct footprint *first;
    const struct footprint *middle;
    const struct footprint *last;
};

static int64_t unexplained_bytes(const struct footprint *footprint)
{
    return footprint->anonymous_bytes - footprint->allocator_bytes - footprint->mapped_bytes -
           footprint->shim_bytes;
}

static bool is_selected(const struct audit *audit, const struct footprint *footprint)
{
    const struct process *process = &audit->profile->processes.items[footprint->process];
    return footprint->anonymous_bytes && audit->scope->keeps_process[footprint->process] &&
           footprint->time_us >= process->program_start_us &&
           footprint->time_us >= audit->scope->from_us && footprint->time_us < audit->scope->to_us;
}

/* By process. The caller frees them. */
static struct readings *choose_readings(const struct audit *audit)
{
    const struct timeline *timeline = &audit->profile->timeline;
    struct readings *all = memory_zeroed(audit->profile->processes.count, sizeof *all);
    for (size_t i = 0; i < timeline->footprints.count; i++) {
        const struct footprint *footprint = &timeline->footprints.items[i];
        struct readings *own = &all[footprint->process];
        if (!is_selected(audit, footprint))
            continue;
        own->first = own->middle = own->first ? own->first : footprint;
        own->last = footprint;
    }
    for (size_t i = 0; i < timeline->footprints.count; i++) {
        const struct footprint *footprint = &timeline->footprints.items[i];
        struct readings *own = &all[footprint->process];
        if (is_selected(audit, footprint) &&
            footprint->time_us - own->first->time_us <= own->last->time_us - footprint->time_us)
            own->middle = footprint;
    }
    return all;
}

static bool is_growing(const struct readings *readings)
{
    int64_t last_bytes = unexplained_bytes(readings->last);
    int64_t growth_bytes = last_bytes - unexplained_bytes(readings->first);
    return last_bytes > 0 && growth_bytes >= NOTABLE_GROWTH_BYTES &&
           (double)(last_bytes - unexplained_bytes(readings->middle)) >
               second_half_share * (double)growth_bytes;
}

static bool is_mostly_unseen(const struct footprint *footprint)
{
    int64_t bytes = unexplained_bytes(footprint);
    return bytes >= NOTABLE_BYTES && bytes > footprint->allocator_bytes + footprint->mapped_bytes;
}

void audit_resident(struct audit *audit)
{
    const struct profile *profile = audit->profile;
    struct readings *readings = choose_readings(audit);
    struct unseen sum = {0};
    const struct process *first = NULL;
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (!readings[i].last || !(is_growing(&readings[i]) || is_mostly_unseen(readings[i].last)))
            continue;
        first = first ? first : &profile->processes.items[i];
        sum.process_count++;
        sum.bytes += (double)unexplained_bytes(readings[i].last);
        sum.lacks |= is_growing(&readings[i]) ? 1U << TYPE_GROWING : 0;
    }
    free(readings);
    if (!first)
        return;
    struct text cause = {0};
    text_format(&cause, "%s of the anonymous memory of ", units_size(sum.bytes).text);
    audit_name_processes(&cause, first, sum.process_count);
    text_format(&cause, " is outside the heap and the mappings that prof sees%s.",
                sum.lacks ? ", and it is growing" : "");
    sum.is_elsewhere = true;
    sum.warning = warning_make("unseen-memory", ON_LIVE | ON_MAPPED, text_take(&cause),
                               "See which mapping holds it in /proc/PID/smaps.");
    array_push(&audit->coverage->parts, sum);
}
