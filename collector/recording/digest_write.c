#include <math.h>

#include "profile/generated.h"
#include "recording/common_fields.h"
#include "recording/digest.h"
#include "recording/own_records.h"
#include "recording/own_symbols.h"

enum { FULL_RECORD_BYTES = 1 << 14 };

static void end_record(struct encoder *out, enum digest_record_kind kind)
{
    if (out->fields.length)
        encoder_record(out, kind);
    encoder_chunk_if_full(out);
}

/* For the records that hold a list. */
static void end_entry(struct encoder *out, enum digest_record_kind kind, bool is_last)
{
    if (is_last || out->fields.length >= FULL_RECORD_BYTES)
        end_record(out, kind);
}

static void write_named_location(struct encoder *out, const struct code *code,
                                 const struct frame *frame)
{
    const struct function *function = &code->functions.items[frame->function];
    encoder_number(out, function->kind == FUNCTION_LABEL ? DIGEST_LABEL : DIGEST_SCRIPT);
    encoder_string(out, function->name);
    if (function->kind == FUNCTION_LABEL)
        return;
    encoder_number(out, function->language == LANGUAGE_PYTHON ? WIRE_LANGUAGE_PYTHON
                                                              : WIRE_LANGUAGE_PYTHON + 1);
    encoder_string(out, function->file);
    encoder_number(out, function->line);
    encoder_number(out, frame->line);
}

static void write_locations(struct encoder *out, const struct code *code)
{
    for (size_t i = 1; i < code->modules.count; i++) {
        encoder_number(out, code->modules.items[i].flags);
        field_write_module(out, &code->modules.items[i]);
        end_record(out, DIGEST_MODULE);
    }
    for (size_t i = 1; i < code->locations.count; i++) {
        const struct location *location = &code->locations.items[i];
        if (!location->module && location->frame_count) {
            write_named_location(out, code, &code->frames.items[location->first_frame]);
        } else {
            encoder_number(out, location->is_data ? DIGEST_DATA : DIGEST_CODE);
            encoder_number(out, location->module);
            encoder_number(out, location->address);
        }
        end_entry(out, DIGEST_LOCATIONS, i + 1 == code->locations.count);
    }
}

static void write_stacks(struct encoder *out, const struct code *code)
{
    for (size_t i = 1; i < code->stacks.count; i++) {
        encoder_number(out, code->stacks.items[i].parent);
        encoder_number(out, code->stacks.items[i].location);
        end_entry(out, DIGEST_STACKS, i + 1 == code->stacks.count);
    }
}

static void write_process(struct encoder *out, const struct process *process,
                          const struct heap *heap)
{
    const int64_t times_us[] = {process->start_us, process->end_us, process->program_start_us,
                                heap->start_us, heap->replaced_us};
    const uint64_t numbers[] = {process->pid,
                                process->parent_pid,
                                process->context,
                                (uint64_t)process->cpu_us,
                                (uint64_t)process->helper_cpu_us,
                                (uint64_t)process->peak_resident_bytes,
                                process->cores,
                                process->cpu_hz,
                                process->wall_hz,
                                process->heap_mode,
                                process->gates,
                                process->has_opened_gate,
                                process->ending,
                                (uint64_t)process->status};
    for (size_t i = 0; i < LENGTH_OF(times_us); i++)
        encoder_time(out, times_us[i]);
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        encoder_number(out, numbers[i]);
    encoder_string(out, process->name);
    encoder_string(out, process->command);
    encoder_number(out, process->pid_namespace);
    encoder_number(out, process->runtime);
    if (process->title)
        encoder_string(out, process->title);
    end_record(out, DIGEST_PROCESS);
}

static void write_owners(struct encoder *out, const struct profile *profile)
{
    for (size_t i = 1; i < profile->contexts.count; i++) {
        const struct context *context = &profile->contexts.items[i];
        encoder_number(out, context->parent);
        encoder_string(out, context->key);
        encoder_string(out, context->value);
        end_record(out, DIGEST_CONTEXT);
    }
    for (size_t i = 1; i < profile->processes.count; i++)
        write_process(out, &profile->processes.items[i], &profile->timeline.heaps.items[i - 1]);
    for (size_t i = 1; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        encoder_number(out, thread->context);
        encoder_number(out, thread->context ? thread->real : thread->process);
        if (!thread->context) {
            encoder_number(out, thread->tid);
            encoder_time(out, thread->start_us);
            encoder_time(out, thread->end_us);
            encoder_string(out, thread->name);
        }
        end_record(out, DIGEST_THREAD);
    }
}

static void write_waits(struct encoder *out, const struct profile *profile)
{
    for (size_t i = 1; i < profile->waits.count; i++) {
        const struct wait *wait = &profile->waits.items[i];
        encoder_string(out, wait->action);
        encoder_string(out, wait->object);
        encoder_number(out, wait->object_kind);
        encoder_number(out, wait->lock);
        encoder_number(out, wait->holder);
        encoder_number(out, wait->label);
        end_record(out, DIGEST_WAIT);
    }
}

static void write_samples(struct encoder *out, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    for (size_t i = 0; i < timeline->samples.count; i++) {
        const struct sample *sample = &timeline->samples.items[i];
        encoder_number(out, sample->thread);
        encoder_number(out, sample->stack);
        encoder_number(out, sample->wait);
        encoder_number(out, sample->kinds);
        encoder_signed(out, sample->start_us - profile->start_us);
        encoder_signed(out, sample->end_us - sample->start_us);
        encoder_signed(out, sample->weight_us);
        encoder_number(out, sample->count);
        encoder_number(out, (uint64_t)llround(sqrt(sample->variance)));
        end_entry(out, DIGEST_SAMPLES, i + 1 == timeline->samples.count);
    }
}

static void write_memory(struct encoder *out, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    for (size_t i = 0; i < timeline->heap_changes.count; i++) {
        const struct heap_change *change = &timeline->heap_changes.items[i];
        encoder_number(out, change->thread);
        encoder_number(out, change->stack);
        encoder_number(out, change->effects);
        encoder_signed(out, change->time_us - profile->start_us);
        encoder_signed(out, change->time_us - change->birth_us);
        encoder_signed(out, change->samples);
        encoder_signed(out, change->sampled_bytes);
        encoder_signed(out, change->bytes);
        encoder_signed(out, llround(change->blocks * WIRE_BLOCK_SCALE));
        field_write_variances(out, change);
        end_entry(out, DIGEST_HEAP, i + 1 == timeline->heap_changes.count);
    }
    for (size_t i = 0; i < timeline->residents.count; i++) {
        const struct resident *resident = &timeline->residents.items[i];
        encoder_number(out, resident->process);
        encoder_signed(out, resident->time_us - profile->start_us);
        encoder_number(out, (uint64_t)resident->bytes);
        end_entry(out, DIGEST_RESIDENTS, i + 1 == timeline->residents.count);
    }
}

static void write_footprints(struct encoder *out, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    for (size_t i = 0; i < timeline->footprints.count; i++) {
        const struct footprint *footprint = &timeline->footprints.items[i];
        const int64_t sizes_bytes[] = {footprint->resident_bytes, footprint->allocator_bytes,
                                       footprint->mapped_bytes, footprint->shim_bytes,
                                       footprint->anonymous_bytes};
        encoder_number(out, footprint->process);
        encoder_signed(out, footprint->time_us - profile->start_us);
        for (size_t size = 0; size < LENGTH_OF(sizes_bytes); size++)
            encoder_number(out, (uint64_t)sizes_bytes[size]);
        end_entry(out, DIGEST_FOOTPRINTS, i + 1 == timeline->footprints.count);
    }
}

static void write_holes(struct encoder *out, const struct holes *holes)
{
    for (size_t i = 0; i < holes->list.count; i++) {
        const struct hole *hole = &holes->list.items[i];
        encoder_number(out, hole->process);
        encoder_number(out, hole->cause);
        encoder_time(out, hole->start_us);
        encoder_time(out, hole->end_us);
        encoder_number(out, (uint64_t)hole->missing_us);
        encoder_number(out, (uint64_t)(hole->cpu_us - HOLE_CPU_UNKNOWN));
        encoder_number(out, hole->heap_until_us != INT64_MAX);
        if (hole->heap_until_us != INT64_MAX)
            encoder_time(out, hole->heap_until_us);
        end_entry(out, DIGEST_HOLES, i + 1 == holes->list.count);
    }
    for (size_t i = 0; i < holes->presences.count; i++) {
        const struct presence *presence = &holes->presences.items[i];
        encoder_number(out, presence->process);
        encoder_time(out, presence->start_us);
        encoder_time(out, presence->end_us);
        encoder_number(out, (uint64_t)presence->start_clock_us);
        encoder_number(out, (uint64_t)presence->end_clock_us);
        encoder_number(out, presence->before);
        encoder_number(out, presence->after);
        end_entry(out, DIGEST_PRESENCES, i + 1 == holes->presences.count);
    }
}

static void write_losses(struct encoder *out, const struct losses *losses)
{
    const uint64_t counts[] = {losses->gaps,        losses->gap_bytes,        losses->missed_chunks,
                               losses->bad_records, losses->untraced_samples, WIRE_DROP_CAUSES};
    for (size_t i = 0; i < LENGTH_OF(counts); i++)
        encoder_number(out, counts[i]);
    for (size_t i = 0; i < WIRE_DROP_CAUSES; i++)
        encoder_number(out, losses->drops[i]);
    end_record(out, DIGEST_LOSSES);
    for (enum wire_note note = 0; note < WIRE_NOTES; note++) {
        if (losses->notes[note])
            own_write_note(out, note, losses->notes[note]);
    }
}

void digest_write(struct encoder *out, struct profile *profile)
{
    encoder_time(out, profile->start_us);
    encoder_time(out, profile->end_us);
    encoder_number(out, (uint64_t)profile->start_unix_us);
    end_record(out, DIGEST_START);
    write_locations(out, &profile->code);
    write_stacks(out, &profile->code);
    write_owners(out, profile);
    write_waits(out, profile);
    write_samples(out, profile);
    write_memory(out, profile);
    write_footprints(out, profile);
    write_holes(out, &profile->holes);
    write_losses(out, &profile->losses);
    encoder_chunk(out, 0);
    struct code *code = &profile->code;
    for (size_t i = 1; i < code->locations.count; i++) {
        struct location *location = &code->locations.items[i];
        /* Generated code that has no name has no symbol to store. */
        location->is_stored = generated_owns(&code->modules.items[location->module]) &&
                              !generated_is_named(code, location);
    }
    own_write_symbols(out, code);
}
