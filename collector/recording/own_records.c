#include "recording/own_records.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "profile/generated.h"
#include "recording/stream.h"

enum {
    /* The payload that ends a chunk, and the most that one more record adds to it. */
    FULL_PAYLOAD_BYTES = WIRE_CHUNK_MAX_BYTES / 4,
    MAX_SYMBOL_BYTES = WIRE_CHUNK_MAX_BYTES / 2,
    MAX_STATUS = 255
};

void own_write_launch(struct encoder *out, const struct launch *launch, int64_t unix_us,
                      char *const *arguments)
{
    struct text joined = {0};
    for (; *arguments; arguments++)
        text_add_bytes(&joined, *arguments, strlen(*arguments) + 1);
    encoder_time(out, launch->start_us);
    encoder_number(out, (uint64_t)unix_us);
    encoder_number(out, launch->pid);
    encoder_number(out, launch->obstacle);
    encoder_bytes(out, joined.bytes, joined.length);
    encoder_record(out, OWN_LAUNCH);
    encoder_chunk(out, 0);
    text_free(&joined);
}

void own_read_launch(struct profile *profile, struct cursor *in, struct launch *launch)
{
    int64_t start_us = cursor_time(in);
    int64_t unix_us = cursor_amount(in);
    uint32_t pid = cursor_u32(in);
    uint64_t obstacle = cursor_number(in);
    struct bytes arguments = cursor_string(in);
    if (in->failed)
        return;
    *launch = (struct launch){
        .command = profile_command(profile, arguments.start, arguments.length),
        .start_us = start_us,
        .end_us = start_us,
        .pid = pid,
        .obstacle = obstacle <= OBSTACLE_FOREIGN ? obstacle : OBSTACLE_NONE,
    };
    profile_cover(profile, start_us);
    if (!profile->start_unix_us)
        profile->start_unix_us = unix_us - (start_us - profile->start_us);
}

void own_write_launch_end(struct encoder *out, const struct launch *launch)
{
    encoder_time(out, launch->end_us);
    encoder_number(out, launch->ending == PROCESS_KILLED);
    encoder_number(out, (uint64_t)launch->status);
    encoder_number(out, (uint64_t)launch->cpu_us);
    encoder_record(out, OWN_LAUNCH_END);
    encoder_chunk(out, 0);
}

void own_read_launch_end(struct profile *profile, struct cursor *in, struct launch *launch)
{
    int64_t end_us = cursor_time(in);
    bool was_killed = cursor_at_most(in, 1);
    int status = (int)cursor_at_most(in, MAX_STATUS);
    int64_t cpu_us = cursor_amount(in);
    if (in->failed)
        return;
    launch->end_us = end_us;
    launch->ending = was_killed ? PROCESS_KILLED : PROCESS_EXITED;
    launch->status = status;
    launch->cpu_us = cpu_us;
    profile_cover(profile, end_us);
}

void own_write_ending(struct encoder *out, int64_t time_us, struct own_pids pids,
                      enum own_ending how, int status)
{
    encoder_time(out, time_us);
    encoder_number(out, pids.pid);
    encoder_number(out, how);
    encoder_number(out, (uint64_t)status & MAX_STATUS);
    encoder_number(out, pids.pid_namespace);
    encoder_number(out, pids.outer_pid);
    encoder_number(out, pids.outer_parent_pid);
    encoder_record(out, OWN_ENDING);
    encoder_chunk(out, 0);
}

struct own_ending_record own_read_ending(struct cursor *in)
{
    static const enum process_ending endings[] = {
        [OWN_ENDING_DETACHED] = PROCESS_DETACHED,
        [OWN_ENDING_EXITED] = PROCESS_EXITED,
        [OWN_ENDING_KILLED] = PROCESS_KILLED,
        [OWN_ENDING_OUT_OF_MEMORY] = PROCESS_OUT_OF_MEMORY,
        [OWN_ENDING_UNKNOWN] = PROCESS_DIED,
    };
    struct own_ending_record record = {.time_us = cursor_time(in)};
    record.pids.pid = cursor_u32(in);
    uint64_t how = cursor_number(in);
    record.ending = how < LENGTH_OF(endings) ? endings[how] : PROCESS_DIED;
    record.status = (int)cursor_at_most(in, MAX_STATUS);
    if (in->next < in->end) {
        record.pids.pid_namespace = cursor_u32(in);
        record.pids.outer_pid = cursor_u32(in);
        record.pids.outer_parent_pid = cursor_u32(in);
    }
    return record;
}

void own_write_title(struct encoder *out, const char *title)
{
    encoder_string(out, title);
    encoder_record(out, OWN_TITLE);
    encoder_chunk(out, 0);
}

void own_read_title(struct profile *profile, struct cursor *in)
{
    const char *title = stream_read_name(profile, in);
    if (!in->failed && !profile->title)
        profile->title = title;
}

void own_write_note(struct encoder *out, enum wire_note note, const char *detail)
{
    encoder_number(out, note);
    encoder_string(out, detail);
    encoder_record(out, OWN_NOTE);
    encoder_chunk(out, 0);
}

void own_read_note(struct profile *profile, struct cursor *in)
{
    uint64_t note = cursor_number(in);
    const char *detail = stream_read_name(profile, in);
    if (!in->failed && note < WIRE_NOTES && !profile->losses.notes[note])
        profile->losses.notes[note] = detail;
}

void own_write_obstacles(struct encoder *out, const struct profile *profile)
{
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!process->obstacle || process->obstacle > OBSTACLE_FOREIGN)
            continue;
        encoder_string(out, process->raw_program);
        encoder_number(out, process->obstacle);
        encoder_record(out, OWN_OBSTACLE);
        if (out->payload.length >= FULL_PAYLOAD_BYTES)
            encoder_chunk(out, 0);
    }
    encoder_chunk(out, 0);
}

static bool was_read(enum module_symbols symbols)
{
    return symbols >= MODULE_HAS_LINES && symbols <= MODULE_STRIPPED;
}

void own_write_module_identity(struct encoder *out, const struct module *module)
{
    uint8_t build_id[WIRE_BUILD_ID_MAX_BYTES];
    encoder_bytes(out, build_id, hex_to_bytes(module->build_id, build_id, sizeof build_id));
    encoder_string(out, module->raw_path);
}

static void write_symbol_module(struct encoder *out, const struct module *module)
{
    encoder_number(out, module->flags);
    encoder_number(out, module->symbols);
    own_write_module_identity(out, module);
    encoder_record(out, OWN_SYMBOL_MODULE);
}

uint32_t own_read_symbol_module(struct profile *profile, struct cursor *in)
{
    uint32_t flags = cursor_u32(in);
    enum module_symbols symbols = cursor_at_most(in, MODULE_STRIPPED);
    uint32_t index = stream_read_module_identity(profile, in, flags);
    struct module *module = &profile->code.modules.items[index];
    if (index && (!was_read(module->symbols) || symbols < module->symbols))
        module->symbols = symbols;
    return index;
}

static void write_symbol(struct encoder *out, const struct code *code,
                         const struct location *location)
{
    encoder_number(out, location->address);
    encoder_number(out, location->is_data);
    struct encoder frames = {0};
    size_t count = 0;
    for (; count < location->frame_count && frames.fields.length < MAX_SYMBOL_BYTES; count++) {
        const struct frame *frame = &code->frames.items[location->first_frame + count];
        const struct function *function = &code->functions.items[frame->function];
        encoder_number(&frames, function->kind == FUNCTION_UNNAMED);
        encoder_string(&frames, function->name);
        encoder_string(&frames, function->file);
        encoder_number(&frames, function->line);
        encoder_string(&frames, frame->file);
        encoder_number(&frames, frame->line);
    }
    encoder_number(out, count);
    text_add_bytes(&out->fields, frames.fields.bytes, frames.fields.length);
    if (location->tier)
        encoder_number(out, location->tier);
    encoder_record(out, OWN_SYMBOL);
    encoder_free(&frames);
}

static int compare_by_module(const void *left, const void *right, void *context)
{
    const struct location *locations = context;
    const struct location *first = &locations[*(const uint32_t *)left];
    const struct location *second = &locations[*(const uint32_t *)right];
    return first->module != second->module ? COMPARE(first->module, second->module)
                                           : COMPARE(first->address, second->address);
}

void own_write_symbols(struct encoder *out, struct code *code)
{
    uint32_t *pending = memory_zeroed(code->locations.count, sizeof *pending);
    size_t count = 0;
    for (uint32_t i = 1; i < code->locations.count; i++) {
        const struct location *location = &code->locations.items[i];
        if (!location->is_stored && location->frame_count &&
            was_read(code->modules.items[location->module].symbols))
            pending[count++] = i;
    }
    qsort_r(pending, count, sizeof *pending, compare_by_module, code->locations.items);

    uint32_t module = 0;
    for (size_t i = 0; i < count; i++) {
        struct location *location = &code->locations.items[pending[i]];
        if (location->module != module || !out->payload.length)
            write_symbol_module(out, &code->modules.items[location->module]);
        module = location->module;
        write_symbol(out, code, location);
        location->is_stored = true;
        if (out->payload.length >= FULL_PAYLOAD_BYTES)
            encoder_chunk(out, 0);
    }
    encoder_chunk(out, 0);
    free(pending);
}

void own_read_symbol(struct profile *profile, struct cursor *in, uint32_t module, bool replaces)
{
    struct code *code = &profile->code;
    uint64_t address = cursor_number(in);
    bool is_data = cursor_at_most(in, 1);
    uint64_t count = cursor_at_most(in, LOCATION_MAX_FRAMES);
    if (!module || !count)
        cursor_fail(in);
    if (in->failed)
        return;
    uint32_t location = code_location(code, module, address, is_data);
    if (!replaces && code->locations.items[location].is_stored)
        return;
    code->locations.items[location].frame_count = 0;
    while (count--) {
        struct function function = {.module = module};
        if (generated_owns(&code->modules.items[module]))
            function = (struct function){.language = LANGUAGE_JIT};
        function.kind = cursor_at_most(in, 1) ? FUNCTION_UNNAMED : FUNCTION_NAMED;
        function.name = stream_read_name(profile, in);
        function.file = stream_read_name(profile, in);
        function.line = cursor_u32(in);
        const char *file = stream_read_name(profile, in);
        uint32_t line = cursor_u32(in);
        if (in->failed)
            break;
        code_add_frame(code, location, code_function(code, function), file, line);
    }
    uint64_t tier = in->next < in->end ? cursor_number(in) : TIER_UNKNOWN;
    code->locations.items[location].tier = tier < TIERS ? (uint8_t)tier : TIER_UNKNOWN;
    code->locations.items[location].is_stored = !in->failed;
}
