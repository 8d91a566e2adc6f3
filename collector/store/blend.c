#include "store/blend.h"

#include <math.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "profile/generated.h"
#include "store/presence.h"

/* Bounds the memory of a long range. */
enum { CONDENSE_AT = 1 << 22 };

/* The part of a stretch of time that is selected, from 0 to 1. */
struct portion {
    double from;
    double to;
};

struct blend blend_start(const struct store_selection *selection)
{
    struct blend blend = {
        .profile = profile_new(), .selection = *selection, .condense_at = CONDENSE_AT};
    blend.profile->recording_count = 1;
    if (!selection->to_us)
        blend.selection.to_us = INT64_MAX;
    return blend;
}

/* Narrows the stretch to the selection. False if nothing is left. */
static bool clip(const struct store_selection *selection, int64_t *start_us, int64_t *end_us,
                 struct portion *portion)
{
    *portion = (struct portion){0, 1};
    if (*start_us >= selection->from_us && *end_us < selection->to_us)
        return true;
    int64_t from_us = greater(*start_us, selection->from_us);
    int64_t to_us = lesser(*end_us, selection->to_us);
    if (from_us >= to_us)
        return false;
    double length_us = (double)(*end_us - *start_us);
    *portion = (struct portion){(double)(from_us - *start_us) / length_us,
                                (double)(to_us - *start_us) / length_us};
    *start_us = from_us;
    *end_us = to_us;
    return true;
}

/* Rounded so that the portions of neighbouring ranges add up to the amount. */
static int64_t portion_of(struct portion portion, int64_t amount)
{
    if (portion.from == 0 && portion.to == 1)
        return amount;
    return llround((double)amount * portion.to) - llround((double)amount * portion.from);
}

static void add_samples(struct owners *owners)
{
    struct profile *profile = owners->blend->profile;
    const struct timeline *source = &owners->source->timeline;
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample sample = source->samples.items[i];
        struct portion portion;
        if (!clip(&owners->blend->selection, &sample.start_us, &sample.end_us, &portion))
            continue;
        sample.thread = owners_thread(owners, sample.thread);
        if (!sample.thread)
            continue;
        sample.wait = owners_wait(owners, sample.wait);
        sample.weight_us = portion_of(portion, sample.weight_us);
        sample.count = (uint32_t)portion_of(portion, sample.count);
        sample.variance *= portion.to - portion.from;
        if (sample.kinds & SAMPLE_CPU)
            profile->processes.items[profile->threads.items[sample.thread].process].cpu_us +=
                sample.weight_us;
        array_push(&profile->timeline.samples, sample);
    }
}

static void push_change(struct owners *owners, struct heap_change change)
{
    struct profile *profile = owners->blend->profile;
    change.thread = owners_thread(owners, change.thread);
    if (!change.thread)
        return;
    change.heap = profile->threads.items[change.thread].process - 1;
    change.peaks_before = 0;
    array_push(&profile->timeline.heap_changes, change);
}

/* A count of allocations stands for the stretch from its birth to its time. */
static void add_count(struct owners *owners, struct heap_change change)
{
    if (heap_change_sign(&change)) {
        const struct process *owner =
            &owners->source->processes.items[owners->source->threads.items[change.thread].process];
        change.time_us = change.birth_us = greater(change.birth_us, owner->start_us);
    }
    struct portion portion;
    if (!clip(&owners->blend->selection, &change.birth_us, &change.time_us, &portion))
        return;
    change.effects &= HEAP_COUNTS | HEAP_BRIEF | HEAP_MAPPED;
    change.bytes = portion_of(portion, change.bytes);
    change.sampled_bytes = portion_of(portion, change.sampled_bytes);
    change.samples = portion_of(portion, change.samples);
    change.blocks =
        (double)portion_of(portion, llround(change.blocks * WIRE_BLOCK_SCALE)) / WIRE_BLOCK_SCALE;
    change.bytes_variance *= portion.to - portion.from;
    change.blocks_variance *= portion.to - portion.from;
    push_change(owners, change);
}

/* When one file's heap counts. */
struct tenure {
    int64_t start_us;
    int64_t end_us;
    bool is_selected;
    bool is_closed; /* A later one takes over, so its blocks are freed at its end. */
};

static struct tenure take_tenure(struct owners *owners, const struct heap *part)
{
    const struct store_selection *selection = &owners->blend->selection;
    uint32_t process = owners->processes[part->process];
    if (!process || part->start_us >= selection->to_us || part->replaced_us < selection->from_us)
        return (struct tenure){0};
    struct profile *profile = owners->blend->profile;
    struct heap *sum = &profile->timeline.heaps.items[process - 1];
    bool stands_for_many = !profile->processes.items[process].pid;
    struct tenure tenure = {.start_us = greater(part->start_us, selection->from_us),
                            .end_us = part->replaced_us,
                            .is_selected = true,
                            .is_closed = stands_for_many || sum->start_us != INT64_MAX};
    if (!stands_for_many)
        tenure.end_us = lesser(tenure.end_us, sum->start_us);
    sum->start_us = lesser(sum->start_us, tenure.start_us);
    sum->replaced_us = greater(sum->replaced_us, part->replaced_us);
    return tenure;
}

static void add_live(struct owners *owners, struct heap_change change, struct tenure tenure)
{
    change.time_us = lesser(greater(change.time_us, tenure.start_us), tenure.end_us);
    if (!tenure.is_selected || change.time_us > owners->blend->selection.to_us)
        return;
    change.effects &= HEAP_ADDS | HEAP_REMOVES | HEAP_MAPPED;
    push_change(owners, change);
    change.effects ^= HEAP_ADDS | HEAP_REMOVES;
    change.time_us = tenure.end_us;
    if (tenure.is_closed && tenure.end_us <= owners->blend->selection.to_us)
        push_change(owners, change);
}

static void add_memory(struct owners *owners)
{
    const struct timeline *source = &owners->source->timeline;
    struct tenure *tenures = memory_zeroed(source->heaps.count, sizeof *tenures);
    for (size_t i = source->heaps.count; i--;)
        tenures[i] = take_tenure(owners, &source->heaps.items[i]);
    for (size_t i = 0; i < source->heap_changes.count; i++) {
        const struct heap_change *change = &source->heap_changes.items[i];
        if (change->effects & (HEAP_COUNTS | HEAP_BRIEF))
            add_count(owners, *change);
        if (heap_change_sign(change))
            add_live(owners, *change, tenures[change->heap]);
    }
    free(tenures);

    const struct store_selection *selection = &owners->blend->selection;
    for (size_t i = 0; i < source->residents.count; i++) {
        struct resident resident = source->residents.items[i];
        resident.process = owners->processes[resident.process];
        if (resident.process && resident.time_us >= selection->from_us &&
            resident.time_us < selection->to_us)
            array_push(&owners->blend->profile->timeline.residents, resident);
    }
}

static void add_losses(struct profile *profile, const struct profile *source)
{
    const struct losses *part = &source->losses;
    struct losses *sum = &profile->losses;
    for (size_t i = 0; i < WIRE_DROP_CAUSES; i++)
        sum->drops[i] += part->drops[i];
    for (size_t i = 0; i < WIRE_NOTES; i++) {
        if (part->notes[i] && !sum->notes[i])
            sum->notes[i] = code_name(&profile->code, part->notes[i]);
    }
    sum->gaps += part->gaps + (part->cut_bytes > 0);
    sum->gap_bytes += part->gap_bytes + part->cut_bytes;
    /* A hole says when they were missed, which may be outside the selection. */
    if (!holes_include(&source->holes, HOLE_MISSED_CHUNKS))
        sum->missed_chunks += part->missed_chunks;
    sum->bad_records += part->bad_records;
    sum->untraced_samples += part->untraced_samples;
}

static void add_profile(struct blend *blend, const struct profile *source, uint32_t *makers)
{
    struct owners owners = owners_start(blend, source);
    const struct code *code = &blend->profile->code;
    for (size_t i = 1; i < code->modules.count; i++) {
        if (!makers[i])
            makers[i] = owners.processes[code->modules.items[i].process];
    }
    add_samples(&owners);
    add_memory(&owners);
    presence_add_file(&owners);
    bool is_selected = false;
    for (size_t i = 1; i < source->processes.count; i++)
        is_selected |= owners.processes[i] != 0;
    if (is_selected)
        add_losses(blend->profile, source);
    owners_free(&owners);

    const struct timeline *timeline = &blend->profile->timeline;
    if (timeline->samples.count + timeline->heap_changes.count < blend->condense_at)
        return;
    store_condense(blend->profile, STORE_QUERY_ENTRIES);
    blend->condense_at =
        CONDENSE_AT / 2 + 2 * (timeline->samples.count + timeline->heap_changes.count);
}

static void swap_code(struct profile *one, struct profile *other)
{
    struct code code = one->code;
    one->code = other->code;
    other->code = code;
}

enum store_outcome blend_add(struct blend *blend, const char *folder, const struct store_file *file,
                             struct totals *totals, struct error *error)
{
    /* The file is read with the blend's own code, so that its stacks need no translating. The
     * processes that loaded or made each module are all that code knows of a profile. */
    struct code *code = &blend->profile->code;
    ARRAY(uint32_t) makers = {0};
    for (size_t i = 0; i < code->modules.count; i++) {
        array_push(&makers, code->modules.items[i].process);
        code->modules.items[i].process = code->modules.items[i].generator.process = 0;
    }
    struct profile *source = profile_new();
    swap_code(source, blend->profile);
    enum store_outcome outcome = store_file_read(folder, file, source, error);
    swap_code(source, blend->profile);
    array_extend(&makers, code->modules.count);
    if (outcome == STORE_READ)
        add_profile(blend, source, makers.items);
    for (size_t i = 0; i < code->modules.count; i++) {
        struct module *module = &code->modules.items[i];
        module->process = makers.items[i];
        module->generator.process = generated_owns(module) ? module->process : 0;
    }
    array_free(&makers);
    if (outcome == STORE_READ && totals)
        totals_add_profile(totals, source);
    profile_free(source);
    return outcome;
}

void blend_finish(struct blend *blend, size_t most_entries)
{
    struct profile *profile = blend->profile;
    profile->start_unix_us = profile->start_us;
    for (size_t i = 0; i < profile->timeline.heaps.count; i++) {
        struct heap *heap = &profile->timeline.heaps.items[i];
        if (heap->start_us == INT64_MAX)
            heap->start_us = heap->replaced_us = profile->processes.items[heap->process].start_us;
    }
    for (size_t i = 1; i < profile->threads.count; i++) {
        struct thread *role = &profile->threads.items[i];
        role->start_us = profile->threads.items[role->real].start_us;
        role->end_us = profile->threads.items[role->real].end_us;
    }
    presence_join(profile);
    store_condense(profile, most_entries);
    map_free(&blend->process_index);
    map_free(&blend->thread_index);
}
