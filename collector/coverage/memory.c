/* The memory that leak verdicts cannot speak for: heaps that were not scanned, and resident memory
 * that no heap or mapping explains. */
#include <string.h>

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

static bool has_only_tools(const struct audit *audit)
{
    return !audit->scope->heap_count &&
           memchr(audit->scope->is_passed_over, true, audit->profile->processes.count);
}

void audit_tools(struct audit *audit)
{
    if (!has_only_tools(audit))
        return;
    struct warning warning =
        warning_because("no-match", "No program was seen to run but the system's tools.",
                        "Run the tests too, or add --all-programs to judge the tools.");
    struct unseen *part = audit_add(audit, warning, 1U << TYPE_LOST);
    part->is_quiet = part->is_unbounded = true;
}

/* Such a thread may hold the unreferenced blocks, so a few of them get no verdict. */
static bool had_running_threads(const struct audit *audit, size_t index, const void *context)
{
    const struct scan *scan = &audit->profile->processes.items[index].scan;
    (void)context;
    return audit_judges(audit, index) && scan->is_at_exit && scan->running_threads &&
           scan->lost.count;
}

static void audit_running_threads(struct audit *audit)
{
    const struct process *first;
    size_t count = audit_count_processes(audit, had_running_threads, NULL, &first);
    if (!count)
        return;
    struct text cause = {0};
    text_add(&cause, "Other threads of ");
    audit_name_processes(&cause, first, count);
    text_add(&cause, " ran on during the scan at exit, so their registers were not read.");
    struct warning warning = warning_make(
        "threads-ran-on", 1U << TYPE_LOST, text_take(&cause),
        "`prof leaks -- COMMAND` stops threads. If it could not, join them before the exit.");
    struct unseen *part = audit_add(audit, warning, 1U << TYPE_LOST);
    part->process_count = count;
    part->is_quiet = part->is_unbounded = true;
}

void audit_scans(struct audit *audit)
{
    const struct coverage_scope *scope = audit->scope;
    audit_running_threads(audit);
    if ((scope->heap_count && !scope->unscanned) || has_only_tools(audit))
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

const struct unseen *coverage_skipped_scan(const struct coverage *coverage)
{
    const struct process *process = coverage->scope.unscanned;
    if (!process || process->ending != PROCESS_EXITED)
        return NULL;
    for (size_t i = 0; i < coverage->parts.count; i++) {
        if (strcmp(coverage->parts.items[i].warning.code, "not-scanned") == 0)
            return &coverage->parts.items[i];
    }
    return NULL;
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
    return footprint->anonymous_bytes && audit_judges(audit, footprint->process) &&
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

/* Whether it grew by more than all the memory that is seen. A program starts with none of either.
 */
static bool outgrew_heap(const struct audit *audit, const struct process *process,
                         const struct readings *readings)
{
    const struct footprint *first = readings->first;
    const struct footprint *last = readings->last;
    bool is_from_start = process->start_us <= process->program_start_us &&
                         audit->scope->from_us <= process->program_start_us;
    struct footprint growth = {.anonymous_bytes = last->anonymous_bytes - first->anonymous_bytes,
                               .allocator_bytes = last->allocator_bytes - first->allocator_bytes,
                               .mapped_bytes = last->mapped_bytes - first->mapped_bytes,
                               .shim_bytes = last->shim_bytes - first->shim_bytes};
    return (is_from_start && is_mostly_unseen(last)) || is_mostly_unseen(&growth) ||
           (is_growing(readings) &&
            unexplained_bytes(&growth) > growth.allocator_bytes + growth.mapped_bytes);
}

void audit_resident(struct audit *audit)
{
    const uint32_t byte_types = 1U << TYPE_ALLOC | 1U << TYPE_LIVE | 1U << TYPE_PEAK | ON_VERDICTS;
    const struct profile *profile = audit->profile;
    if (audit->scope->is_native_only)
        return;
    bool has_growth = false;
    struct readings *readings = choose_readings(audit);
    struct unseen sum = {0};
    const struct process *first = NULL;
    for (size_t i = 1; i < profile->processes.count; i++) {
        if (!readings[i].last)
            continue;
        bool has_outgrown = outgrew_heap(audit, &profile->processes.items[i], &readings[i]);
        if (!has_outgrown && !is_growing(&readings[i]) && !is_mostly_unseen(readings[i].last))
            continue;
        first = first ? first : &profile->processes.items[i];
        sum.process_count++;
        sum.bytes += (double)unexplained_bytes(readings[i].last);
        sum.lacks |= has_outgrown ? byte_types : 0;
        has_growth |= is_growing(&readings[i]);
    }
    free(readings);
    if (!first)
        return;
    struct text cause = {0};
    text_format(&cause, "%s of the anonymous memory of ", units_size(sum.bytes).text);
    audit_name_processes(&cause, first, sum.process_count);
    text_format(&cause, " is outside the heap and the mappings that prof sees%s.",
                has_growth ? ", and it is growing" : "");
    sum.lacks |= has_growth ? 1U << TYPE_GROWING : 0;
    sum.headline = "memory that grew outside the heap was not seen";
    sum.is_elsewhere = true;
    sum.warning = warning_make(
        "unseen-memory", ON_LIVE | ON_MAPPED, text_take(&cause),
        "See which mapping holds it in /proc/PID/smaps, or add --native-only to leave it out.");
    array_push(&audit->coverage->parts, sum);
}
