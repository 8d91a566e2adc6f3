#include <math.h>

#include "profile/command_line.h"
#include "recording/common_fields.h"
#include "recording/digest.h"

enum {
    SAMPLED_KINDS = SAMPLE_CPU | SAMPLE_RUNNING | SAMPLE_WAITING | SAMPLE_LABELS_TIMED |
                    SAMPLE_SPAN_BEGINS | SAMPLE_TAGS_SAMPLED,
    EVERY_EFFECT = HEAP_COUNTS | HEAP_ADDS | HEAP_REMOVES | HEAP_BRIEF | HEAP_MAPPED,
    MAX_DEPTH = 2 * WIRE_STACK_MAX_FRAMES
};

/* Reads a number from 1 up that refers to an earlier entry, or 0 for none. */
static uint32_t read_index(const struct digest_reader *reader, enum digest_table table,
                           struct cursor *in)
{
    uint64_t number = cursor_at_most(in, reader->indices[table].count);
    return number ? reader->indices[table].items[number - 1] : 0;
}

static uint32_t read_needed(const struct digest_reader *reader, enum digest_table table,
                            struct cursor *in)
{
    uint32_t index = read_index(reader, table, in);
    return index ? index : (uint32_t)cursor_fail(in);
}

static void define(struct digest_reader *reader, enum digest_table table, uint32_t index)
{
    array_push(&reader->indices[table], index);
}

static int64_t read_offset(struct cursor *in)
{
    int64_t offset_us = cursor_signed(in);
    return llabs(offset_us) <= (int64_t)MAX_TIME_US ? offset_us : (int64_t)cursor_fail(in);
}

static void read_start(struct digest_reader *reader, struct cursor *in)
{
    struct profile *profile = reader->profile;
    int64_t start_us = cursor_time(in);
    int64_t end_us = cursor_time(in);
    int64_t start_unix_us = cursor_amount(in);
    if (in->failed)
        return;
    digest_reader_free(reader);
    reader->has_started = true;
    reader->start_us = start_us;
    profile_cover(profile, start_us);
    profile_cover(profile, end_us);
    profile_date(profile, start_us, start_unix_us);
}

static void read_module(struct digest_reader *reader, struct cursor *in)
{
    uint32_t flags = cursor_u32(in);
    define(reader, DIGEST_TABLE_MODULES, field_read_module(reader->profile, in, flags));
}

static uint32_t read_script_location(struct profile *profile, struct cursor *in)
{
    struct function function = {.name = field_read_name(profile, in)};
    function.language = cursor_number(in) == WIRE_LANGUAGE_PYTHON ? LANGUAGE_PYTHON : LANGUAGE_JIT;
    function.file = field_read_name(profile, in);
    function.line = cursor_u32(in);
    struct frame frame = {.file = function.file, .line = cursor_u32(in)};
    frame.function = code_function(&profile->code, function);
    return code_named_location(&profile->code, &frame, 1);
}

static void read_location(struct digest_reader *reader, struct cursor *in)
{
    struct code *code = &reader->profile->code;
    uint64_t kind = cursor_at_most(in, DIGEST_SCRIPT);
    if (kind == DIGEST_SCRIPT) {
        define(reader, DIGEST_TABLE_LOCATIONS, read_script_location(reader->profile, in));
        return;
    }
    if (kind == DIGEST_LABEL) {
        const char *label = field_read_name(reader->profile, in);
        define(reader, DIGEST_TABLE_LOCATIONS, code_label(code, label));
        return;
    }
    uint32_t module = read_index(reader, DIGEST_TABLE_MODULES, in);
    uint64_t address = cursor_number(in);
    define(reader, DIGEST_TABLE_LOCATIONS,
           code_location(code, module, address, kind == DIGEST_DATA));
}

static void read_stack(struct digest_reader *reader, struct cursor *in)
{
    struct code *code = &reader->profile->code;
    uint32_t parent = read_index(reader, DIGEST_TABLE_STACKS, in);
    uint32_t location = read_needed(reader, DIGEST_TABLE_LOCATIONS, in);
    if (code->stacks.items[parent].depth > MAX_DEPTH)
        cursor_fail(in);
    if (!in->failed)
        define(reader, DIGEST_TABLE_STACKS, code_stack(code, parent, location));
}

static void read_context(struct digest_reader *reader, struct cursor *in)
{
    uint32_t parent = read_index(reader, DIGEST_TABLE_CONTEXTS, in);
    const char *key = field_read_name(reader->profile, in);
    const char *value = field_read_name(reader->profile, in);
    define(reader, DIGEST_TABLE_CONTEXTS,
           *key || *value ? context_add(reader->profile, parent, key, value) : parent);
}

static const char *read_command(struct profile *profile, struct cursor *in)
{
    const char *command = field_read_name(profile, in);
    char *masked = command_line_mask_again(command);
    if (masked)
        command = code_name(&profile->code, masked);
    free(masked);
    return command;
}

static void read_process(struct digest_reader *reader, struct cursor *in)
{
    struct profile *profile = reader->profile;
    struct process process = {.start_us = cursor_time(in)};
    process.end_us = cursor_time(in);
    process.program_start_us = cursor_time(in);
    struct heap heap = {.start_us = cursor_time(in)};
    heap.replaced_us = cursor_time(in);
    process.pid = cursor_u32(in);
    process.own_pid = process.pid;
    process.parent_pid = cursor_u32(in);
    process.context = read_index(reader, DIGEST_TABLE_CONTEXTS, in);
    process.cpu_us = cursor_amount(in);
    process.helper_cpu_us = cursor_amount(in);
    process.peak_resident_bytes = cursor_amount(in);
    process.cores = cursor_u32(in);
    process.cpu_hz = cursor_u32(in);
    process.wall_hz = cursor_u32(in);
    process.heap_mode = cursor_at_most(in, WIRE_HEAP_FIXED);
    process.gates = cursor_u32(in);
    process.has_opened_gate = cursor_number(in);
    process.ending = cursor_at_most(in, PROCESS_DIED);
    process.status = cursor_status(in);
    process.name = field_read_name(profile, in);
    process.command = read_command(profile, in);
    process.pid_namespace = cursor_has_more(in) ? cursor_u32(in) : 0;
    process.runtime = field_read_runtime(in);
    process.title = cursor_has_more(in) ? field_read_name(profile, in) : NULL;
    if (in->failed)
        return;
    profile_cover(profile, process.start_us);
    profile_cover(profile, process.end_us);
    profile->amount_total += (double)(process.cpu_us + process.helper_cpu_us);
    heap.process = profile_add_process(profile, process.pid);
    profile->processes.items[heap.process] = process;
    define(reader, DIGEST_TABLE_PROCESSES, heap.process);
    define(reader, DIGEST_TABLE_HEAPS, (uint32_t)profile->timeline.heaps.count);
    array_push(&profile->timeline.heaps, heap);
}

static void read_thread(struct digest_reader *reader, struct cursor *in)
{
    struct profile *profile = reader->profile;
    bool is_role = cursor_has_more(in) && *in->next;
    uint32_t context = read_index(reader, DIGEST_TABLE_CONTEXTS, in);
    uint32_t owner =
        read_needed(reader, is_role ? DIGEST_TABLE_THREADS : DIGEST_TABLE_PROCESSES, in);
    if (in->failed)
        return;
    if (is_role) {
        define(reader, DIGEST_TABLE_THREADS,
               context_role(profile, profile->threads.items[owner].real, context));
        return;
    }
    define(reader, DIGEST_TABLE_THREADS, profile_add_thread(profile, owner, cursor_u32(in)));
    struct thread *thread = array_last(&profile->threads);
    thread->start_us = cursor_time(in);
    thread->end_us = cursor_time(in);
    thread->name = field_read_name(profile, in);
}

static void read_wait(struct digest_reader *reader, struct cursor *in)
{
    struct wait wait = {.action = field_read_name(reader->profile, in)};
    wait.object = field_read_name(reader->profile, in);
    wait.object_kind = cursor_at_most(in, WIRE_OBJECT_OTHER);
    wait.lock = read_index(reader, DIGEST_TABLE_LOCATIONS, in);
    wait.holder = read_index(reader, DIGEST_TABLE_THREADS, in);
    wait.label = read_needed(reader, DIGEST_TABLE_LOCATIONS, in);
    if (!in->failed)
        define(reader, DIGEST_TABLE_WAITS, profile_wait(reader->profile, wait));
}

static void read_sample(struct digest_reader *reader, struct cursor *in)
{
    struct sample sample = {.thread = read_needed(reader, DIGEST_TABLE_THREADS, in)};
    sample.stack = read_needed(reader, DIGEST_TABLE_STACKS, in);
    sample.wait = read_index(reader, DIGEST_TABLE_WAITS, in);
    sample.kinds = (uint32_t)cursor_at_most(in, SAMPLED_KINDS) & SAMPLED_KINDS;
    sample.start_us = reader->start_us + read_offset(in);
    sample.end_us = sample.start_us + llabs(read_offset(in));
    sample.weight_us = cursor_signed(in);
    sample.count = cursor_u32(in);
    double deviation_us = (double)cursor_amount(in);
    sample.variance = deviation_us * deviation_us;
    if (in->failed)
        return;
    reader->profile->amount_total += (double)llabs(sample.weight_us);
    timeline_add_sample(&reader->profile->timeline, &sample);
}

static void read_heap_entry(struct digest_reader *reader, struct cursor *in, bool has_variances)
{
    struct profile *profile = reader->profile;
    struct heap_change change = {.thread = read_needed(reader, DIGEST_TABLE_THREADS, in)};
    change.stack = read_needed(reader, DIGEST_TABLE_STACKS, in);
    change.effects = (uint32_t)cursor_at_most(in, EVERY_EFFECT);
    change.time_us = reader->start_us + read_offset(in);
    change.birth_us = change.time_us - read_offset(in);
    change.samples = cursor_signed(in);
    change.sampled_bytes = cursor_signed(in);
    change.bytes = cursor_signed(in);
    change.blocks = (double)cursor_signed(in) / WIRE_BLOCK_SCALE;
    if (has_variances)
        field_read_variances(in, &change);
    else
        heap_change_set_variances(&change);
    if (in->failed)
        return;
    /* A digest's processes and heaps are defined in step, with none between them. */
    uint32_t ordinal = profile->threads.items[change.thread].process -
                       reader->indices[DIGEST_TABLE_PROCESSES].items[0];
    if (ordinal >= reader->indices[DIGEST_TABLE_HEAPS].count) {
        cursor_fail(in);
        return;
    }
    change.heap = reader->indices[DIGEST_TABLE_HEAPS].items[ordinal];
    profile->amount_total +=
        (double)(llabs(change.bytes) + llabs(change.sampled_bytes) + llabs(change.samples)) +
        fabs(change.blocks);
    timeline_add_heap_change(&profile->timeline, &change);
}

static void read_heap_change(struct digest_reader *reader, struct cursor *in)
{
    read_heap_entry(reader, in, true);
}

static void read_plain_heap_change(struct digest_reader *reader, struct cursor *in)
{
    read_heap_entry(reader, in, false);
}

static void read_resident(struct digest_reader *reader, struct cursor *in)
{
    struct resident resident = {.process = read_needed(reader, DIGEST_TABLE_PROCESSES, in)};
    resident.time_us = reader->start_us + read_offset(in);
    resident.bytes = cursor_amount(in);
    if (!in->failed)
        timeline_add_resident(&reader->profile->timeline, &resident);
}

static void read_footprint(struct digest_reader *reader, struct cursor *in)
{
    struct footprint footprint = {.process = read_needed(reader, DIGEST_TABLE_PROCESSES, in)};
    footprint.time_us = reader->start_us + read_offset(in);
    footprint.resident_bytes = cursor_amount(in);
    footprint.allocator_bytes = cursor_amount(in);
    footprint.mapped_bytes = cursor_amount(in);
    footprint.shim_bytes = cursor_amount(in);
    footprint.anonymous_bytes = cursor_amount(in);
    if (!in->failed)
        timeline_add_footprint(&reader->profile->timeline, &footprint);
}

static void read_hole(struct digest_reader *reader, struct cursor *in)
{
    uint32_t process = read_needed(reader, DIGEST_TABLE_PROCESSES, in);
    enum hole_cause cause = hole_cause_of(cursor_number(in));
    int64_t start_us = cursor_time(in);
    struct hole hole = hole_between(process, cause, start_us, cursor_time(in));
    hole.missing_us = cursor_amount(in);
    hole.cpu_us = cursor_amount(in) + HOLE_CPU_UNKNOWN;
    if (cursor_number(in))
        hole.heap_until_us = cursor_time(in);
    if (!in->failed && cause)
        holes_add(&reader->profile->holes, hole);
}

static void read_presence(struct digest_reader *reader, struct cursor *in)
{
    struct presence presence = {.process = read_needed(reader, DIGEST_TABLE_PROCESSES, in)};
    presence.start_us = cursor_time(in);
    presence.end_us = cursor_time(in);
    presence.start_clock_us = cursor_amount(in);
    presence.end_clock_us = cursor_amount(in);
    presence.before = hole_cause_of(cursor_number(in));
    presence.after = hole_cause_of(cursor_number(in));
    if (!in->failed)
        array_push(&reader->profile->holes.presences, presence);
}

static void read_losses(struct digest_reader *reader, struct cursor *in)
{
    struct losses *losses = &reader->profile->losses;
    uint64_t *const counts[] = {&losses->gaps, &losses->gap_bytes, &losses->missed_chunks,
                                &losses->bad_records, &losses->untraced_samples};
    for (size_t i = 0; i < LENGTH_OF(counts); i++)
        *counts[i] += (uint64_t)cursor_amount(in);
    uint64_t cause_count = cursor_number(in);
    for (size_t i = 0; i < cause_count && i < WIRE_DROP_CAUSES; i++)
        losses->drops[i] += (uint64_t)cursor_amount(in);
}

void digest_read_record(struct digest_reader *reader, uint64_t kind, struct cursor *in)
{
    static const struct {
        void (*read)(struct digest_reader *, struct cursor *);
        bool is_list;
    } rows[DIGEST_KINDS_END] = {
        [DIGEST_START] = {read_start, false},
        [DIGEST_MODULE] = {read_module, false},
        [DIGEST_LOCATIONS] = {read_location, true},
        [DIGEST_STACKS] = {read_stack, true},
        [DIGEST_CONTEXT] = {read_context, false},
        [DIGEST_PROCESS] = {read_process, false},
        [DIGEST_THREAD] = {read_thread, false},
        [DIGEST_WAIT] = {read_wait, false},
        [DIGEST_SAMPLES] = {read_sample, true},
        [DIGEST_HEAP] = {read_heap_change, true},
        [DIGEST_RESIDENTS] = {read_resident, true},
        [DIGEST_LOSSES] = {read_losses, false},
        [DIGEST_HOLES] = {read_hole, true},
        [DIGEST_PRESENCES] = {read_presence, true},
        [DIGEST_FOOTPRINTS] = {read_footprint, true},
        [DIGEST_HEAP_WITHOUT_VARIANCES] = {read_plain_heap_change, true},
    };
    if (kind >= LENGTH_OF(rows) || !rows[kind].read)
        return;
    if (kind != DIGEST_START && !reader->has_started) {
        cursor_fail(in);
        return;
    }
    do
        rows[kind].read(reader, in);
    while (rows[kind].is_list && cursor_has_more(in));
}

void digest_reader_free(struct digest_reader *reader)
{
    for (size_t i = 0; i < DIGEST_TABLES; i++)
        array_free(&reader->indices[i]);
}
