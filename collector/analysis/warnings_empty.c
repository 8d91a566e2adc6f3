/* Why a type has no cost. */
#include "analysis/warnings.h"

#include "analysis/imported.h"
#include "base/memory.h"

static struct warning explain_filters(const struct findings *findings,
                                      const struct profile *profile, struct query query)
{
    double length_us = (double)(profile->end_us - profile->start_us);
    if (!findings->process_count)
        return warning_because(
            "no-match", "No process or thread matches the filters.",
            "List them with `--group-by process`, or thread, span or a tag's key.");
    if (query.from_us && (double)query.from_us >= length_us)
        return warning_make("no-match", 0,
                            memory_format("--from is past the end: the recording lasts %s.",
                                          units_time(length_us).text),
                            "Give an earlier time.");
    return warning_because(
        "no-match", "Nothing of this type passes the filters.",
        "Widen or drop --from, --to, --process, --thread, --focus and --ignore.");
}

static struct warning explain_nothing_happened(const struct findings *findings, enum type_id type)
{
    const struct cost *allocated = &findings->types[TYPE_ALLOC].total;
    if (type == TYPE_OFFCPU && findings->types[TYPE_WALL].total.weight)
        return warning_because("never-waited", "No thread was seen to wait.", "See --type cpu.");
    if (type_table[type].sample_kinds)
        return warning_because("too-brief", "The run was too brief to measure.", "Run it longer.");
    if (type == TYPE_MAPPED)
        return warning_because(
            "no-mappings", "No anonymous mmap of the program's own was left mapped.",
            "For an earlier moment, add --to; the allocator's memory is in --type live.");
    if (type == TYPE_GROWING && findings->types[TYPE_LIVE].total.weight)
        return warning_because("none-growing", "No call site was seen to keep growing.",
                               "See each site's verdict with `prof leaks`, or record for longer.");
    if (type == TYPE_SHORT_LIVED && allocated->weight)
        return warning_because("none-short-lived", "No sampled block was freed within 10 ms.",
                               "See --type alloc.");
    if (type == TYPE_PEAK && allocated->weight)
        return warning_because("no-peak", "The recording marks no peak of the heap.",
                               "See --type live, with --to.");
    bool needs_live = type_table[type].is_live || type == TYPE_LOST || type == TYPE_GROWING;
    if (needs_live && allocated->weight && allocated->variance > 0)
        return warning_because("all-freed", "Every sampled block was freed.",
                               "To rule out small leaks too, add --heap exact.");
    if (needs_live && allocated->weight)
        return warning_because("all-freed", "Every block was freed.", "See --type alloc.");
    return warning_because(
        "no-allocations", "No call to malloc or new was sampled.",
        "If you expected some, add --heap exact; memory from mmap is in --type mapped.");
}

static bool is_substantial(const struct unseen *part)
{
    return !part->is_quiet &&
           (part->is_unbounded || part->time_us > 0 || part->dropped_samples > 0);
}

static struct warning explain(const struct findings *findings, const struct profile *profile,
                              const struct query *query, enum type_id type)
{
    struct warning absence = imported_explain_empty(profile, query, type);
    if (absence.code)
        return absence;
    struct warning blindness = coverage_explain_blindness(profile, type);
    if (blindness.code)
        return blindness;
    bool has_blocks_to_judge = type == TYPE_LOST && findings->types[TYPE_LIVE].total.weight;
    if (query_narrows(query) && !has_blocks_to_judge)
        return explain_filters(findings, profile, *query);
    /* That nothing happened is a verdict too, which an unseen part could overturn. */
    const struct unseen *lack = coverage_first_lack(findings->coverage, 1U << type);
    if (lack && (ON_VERDICTS & 1U << type || is_substantial(lack)))
        return warning_copy(&lack->warning);
    if (has_blocks_to_judge)
        return warning_because("none-lost", "No block was found to be lost.",
                               "Referenced memory can leak too: see `prof leaks`.");
    return explain_nothing_happened(findings, type);
}

void warnings_explain_empty(struct findings *findings, const struct profile *profile,
                            const struct query *query)
{
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        if (findings->types[type].total.weight)
            continue;
        findings->types[type].empty = explain(findings, profile, query, type);
        findings->types[type].empty.types = 1U << type;
    }
}
