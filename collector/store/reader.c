/* The reader itself, and its profiles. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "store/blend.h"
#include "store/plan.h"
#include "store/presence.h"

struct store_reader *store_reader_open(const char *folder, struct error *error)
{
    if (!store_folder_check(folder, error))
        return NULL;
    struct store_reader *reader = memory_zeroed(1, sizeof *reader);
    reader->folder = memory_copy_string(folder);
    return reader;
}

void store_reader_close(struct store_reader *reader)
{
    if (!reader)
        return;
    store_symbols_free(&reader->symbols);
    free(reader->folder);
    free(reader);
}

static enum store_outcome take_extent(struct store_plan *plan, void *answer, struct error *error)
{
    (void)error;
    *(struct store_extent *)answer = plan->extent;
    return STORE_READ;
}

bool store_read_extent(struct store_reader *reader, struct store_extent *extent,
                       struct error *error)
{
    const struct store_selection nothing = {.to_us = 1};
    return store_plan_follow(reader, &nothing, INT64_MAX, take_extent, extent, error);
}

/* Only its records say whose a journal is, and another's code must stay out of the profile. */
static enum store_outcome add_if_selected(struct store_plan *plan, struct blend *blend,
                                          const struct store_file *file, struct error *error)
{
    const char *folder = plan->reader->folder;
    if (file->level != STORE_JOURNAL || !plan->selection.matcher_count)
        return blend_add(blend, folder, file, NULL, error);
    struct profile *trial = profile_new();
    struct text labels = {0};
    enum store_outcome outcome = store_file_read(folder, file, trial, error);
    if (outcome == STORE_READ)
        labels_of_process(&labels, trial, (uint32_t)trial->processes.count - 1);
    profile_free(trial);
    if (outcome == STORE_READ && labels_match(labels.bytes, &plan->selection))
        outcome = blend_add(blend, folder, file, NULL, error);
    text_free(&labels);
    return outcome;
}

/* The changes are in order of time, so each heap's peak is the highest of its running sums. */
static void find_peaks(struct timeline *timeline)
{
    struct level {
        int64_t bytes;
        int64_t peak_bytes;
    } *levels = memory_zeroed(timeline->heaps.count, sizeof *levels);
    ARRAY(uint32_t) moved = {0};
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        if (!(change->effects & HEAP_MAPPED) && heap_change_sign(change)) {
            levels[change->heap].bytes += heap_change_sign(change) * change->bytes;
            array_push(&moved, change->heap);
        }
        /* Changes at one time have no order among themselves. */
        if (i + 1 < timeline->heap_changes.count && change[1].time_us == change->time_us)
            continue;
        while (moved.count) {
            uint32_t heap = moved.items[--moved.count];
            if (levels[heap].bytes <= levels[heap].peak_bytes)
                continue;
            levels[heap].peak_bytes = levels[heap].bytes;
            timeline->heaps.items[heap].peak_us = change->time_us;
            timeline->heaps.items[heap].peak_count = 1;
        }
    }
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        struct heap_change *change = &timeline->heap_changes.items[i];
        change->peaks_before = change->time_us > timeline->heaps.items[change->heap].peak_us;
    }
    array_free(&moved);
    free(levels);
}

static void settle_heaps(struct profile *profile, int64_t to_us)
{
    int64_t end_us = to_us == INT64_MAX ? profile->end_us : lesser(to_us, clock_unix_us());
    for (size_t i = 0; i < profile->timeline.heaps.count; i++) {
        struct heap *heap = &profile->timeline.heaps.items[i];
        struct process *process = &profile->processes.items[heap->process];
        if (heap->replaced_us < end_us)
            continue;
        heap->replaced_us = INT64_MAX;
        if (process->ending == PROCESS_UNFINISHED)
            process->ending = PROCESS_DETACHED;
    }
    find_peaks(&profile->timeline);
}

static void add_damaged_slice(struct blend *blend, const struct store_file *slice)
{
    struct hole hole = hole_between(0, HOLE_DAMAGED_SLICE, slice->start_us, slice->end_us);
    if (hole_clip(&hole, blend->selection.from_us, blend->selection.to_us))
        holes_add(&blend->profile->holes, hole);
}

/* No data is due from before the store began, or too recent to have arrived. At an open end of the
 * range, processes join and leave a moment apart, which is no loss. */
static void find_holes(const struct store_plan *plan, struct profile *profile)
{
    const struct store_selection *selection = &plan->selection;
    int64_t first_us = selection->from_us ? plan->extent.first_us : profile->start_us;
    int64_t to_us = selection->to_us == INT64_MAX
                        ? profile->end_us - STORE_LAG_US
                        : lesser(selection->to_us, plan->extent.complete_us);
    presence_find_holes(profile, selection, greater(selection->from_us, first_us + STORE_LAG_US),
                        to_us);
}

static enum store_outcome take_profile(struct store_plan *plan, void *answer, struct error *error)
{
    struct blend blend = blend_start(&plan->selection);
    enum store_outcome outcome = STORE_READ;
    for (size_t i = 0; outcome == STORE_READ && i < plan->files.list.count; i++) {
        const struct store_file *file = &plan->files.list.items[i];
        outcome = add_if_selected(plan, &blend, file, error);
        if (outcome != STORE_DAMAGED)
            continue;
        outcome = STORE_READ;
        /* A journal may be only just begun, and the keeper reports those that are not. */
        if (file->level != STORE_JOURNAL)
            add_damaged_slice(&blend, file);
    }
    blend_finish(&blend, STORE_QUERY_ENTRIES);
    settle_heaps(blend.profile, plan->selection.to_us);
    find_holes(plan, blend.profile);
    if (outcome == STORE_READ)
        *(struct profile **)answer = blend.profile;
    else
        profile_free(blend.profile);
    return outcome;
}

struct profile *store_read_profile(struct store_reader *reader,
                                   const struct store_selection *selection, struct error *error)
{
    struct profile *profile = NULL;
    if (!store_plan_follow(reader, selection, INT64_MAX, take_profile, &profile, error))
        return NULL;
    profile->is_from_store = true;
    store_symbols_resolve(&reader->symbols, profile);
    return profile;
}
