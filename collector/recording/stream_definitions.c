/* The records that give ids their meaning: modules, frames and threads. */
#include "recording/stream.h"

#include "profile/generated.h"
#include "profile/system.h"
#include "profile/tools.h"
#include "recording/common_fields.h"

enum { MAX_FRAME_ID = (1 << 24) - 1 };

void stream_read_module(struct stream *stream, struct cursor *in)
{
    uint32_t id = cursor_u32(in);
    uint32_t flags = cursor_u32(in);
    cursor_number(in); /* Frames come with the bias taken off, so it and the range go unused. */
    cursor_number(in);
    cursor_number(in);
    uint32_t module = field_read_module(stream->profile, in, flags);
    if (!module)
        return;
    if (id)
        id_map_set(&stream->modules, id, module);
    struct module *known = &stream->profile->code.modules.items[module];
    struct process *process = &stream->profile->processes.items[stream->process];
    if (!(flags & WIRE_MODULE_VDSO))
        tools_note_code(process, known->path);
    if (!process->runtime)
        process->runtime = system_runtime_of(known);
    uint32_t sender_uid = process->sender_uid;
    if (!known->process || !sender_uid)
        known->sender_uid = sender_uid;
    if (!known->process)
        known->process = stream->process;
}

uint32_t stream_generated_module(struct stream *stream)
{
    if (!stream->generated)
        stream->generated = generated_module(stream->profile, stream->process);
    return stream->generated;
}

uint32_t stream_stack(struct stream *stream, uint32_t id)
{
    if (id == WIRE_STACK_NONE)
        return 0;
    uint32_t stack = id_map_get(&stream->stacks, id);
    if (stack != MAP_ABSENT)
        return stack;
    /* Either WIRE_STACK_CUT, or a frame whose definition was lost. */
    stack = code_labelled_stack(&stream->profile->code, 0, LABEL_TRUNCATED);
    id_map_set(&stream->stacks, id, stack);
    return stack;
}

/* Starts to define an id as a frame, and gives the stack of its callers. */
static uint32_t begin_frame(struct stream *stream, uint32_t id, uint32_t parent_id)
{
    uint32_t parent = stream_stack(stream, parent_id);
    if (stream->contexts.set_count)
        id_map_set(&stream->contexts, id, 0);
    bool is_too_deep = stream->profile->code.stacks.items[parent].depth > WIRE_STACK_MAX_FRAMES;
    return is_too_deep ? stream_stack(stream, WIRE_STACK_CUT) : parent;
}

uint32_t stream_read_frame_id(struct cursor *in)
{
    uint32_t id = (uint32_t)cursor_at_most(in, MAX_FRAME_ID);
    return id > WIRE_STACK_CUT ? id : (uint32_t)cursor_fail(in);
}

void stream_read_frame(struct stream *stream, struct cursor *in)
{
    uint32_t id = stream_read_frame_id(in);
    uint32_t parent_id = cursor_u32(in);
    uint32_t module_id = cursor_u32(in);
    uint64_t address = cursor_number(in);
    if (in->failed)
        return;
    struct code *code = &stream->profile->code;
    uint32_t parent = begin_frame(stream, id, parent_id);
    if (!module_id && address == WIRE_ADDRESS_OF_SHIM) {
        id_map_set(&stream->stacks, id, code_labelled_stack(code, parent, LABEL_PROFILER));
        return;
    }
    uint32_t module =
        module_id ? id_map_get(&stream->modules, module_id) : stream_generated_module(stream);
    id_map_set(&stream->stacks, id,
               code_call(code, parent, module == MAP_ABSENT ? 0 : module, address));
}

void stream_read_script_function(struct stream *stream, struct cursor *in)
{
    uint32_t id = cursor_u32(in);
    struct function function = {
        .language = cursor_number(in) == WIRE_LANGUAGE_PYTHON ? LANGUAGE_PYTHON : LANGUAGE_JIT};
    function.name = field_read_name(stream->profile, in);
    function.file = field_read_name(stream->profile, in);
    function.line = cursor_u32(in);
    if (in->failed)
        return;
    id_map_set(&stream->script_functions, id, code_function(&stream->profile->code, function));
    /* Python's libraries make code of their own, in files such as "<string>". */
    if (*function.file != '<')
        tools_note_code(&stream->profile->processes.items[stream->process], function.file);
}

void stream_read_script_frame(struct stream *stream, struct cursor *in)
{
    struct code *code = &stream->profile->code;
    uint32_t id = stream_read_frame_id(in);
    uint32_t parent_id = cursor_u32(in);
    struct frame frame = {.function = id_map_get(&stream->script_functions, cursor_u32(in))};
    frame.line = cursor_u32(in);
    if (in->failed)
        return;
    if (frame.function == MAP_ABSENT)
        frame.function = code_unknown_function(code);
    frame.file = code->functions.items[frame.function].file;
    uint32_t parent = begin_frame(stream, id, parent_id);
    id_map_set(&stream->stacks, id, code_stack(code, parent, code_named_location(code, &frame, 1)));
}

struct wall_account *stream_account(struct stream *stream, uint32_t id)
{
    uint32_t index = map_get(&stream->accounts_by_id, id, 0);
    return index == MAP_ABSENT ? NULL : &stream->accounts.items[index];
}

struct wall_account *stream_use_account(struct stream *stream, uint32_t id)
{
    struct wall_account *account = stream_account(stream, id);
    if (account && !account->is_listed) {
        account->is_listed = true;
        array_push(&stream->used_accounts, (uint32_t)(account - stream->accounts.items));
    }
    return account;
}

/* The main thread lives on through exec. */
static uint32_t add_thread(struct stream *stream, uint32_t tid, int64_t start_us)
{
    struct profile *profile = stream->profile;
    bool is_main = tid == profile->processes.items[stream->process].pid;
    if (is_main && stream->main_thread)
        return stream->main_thread;
    uint32_t thread = profile_add_thread(profile, stream->process, tid);
    profile->threads.items[thread].start_us = profile->threads.items[thread].end_us = start_us;
    if (is_main)
        stream->main_thread = thread;
    return thread;
}

void stream_read_thread(struct stream *stream, struct cursor *in)
{
    uint32_t id = cursor_u32(in);
    uint32_t tid = cursor_u32(in);
    int64_t start_us = cursor_time(in);
    const char *name = field_read_name(stream->profile, in);
    struct peers peers = {stream->stand_ins, hash_pair(stream->is_forked, 0)};
    if (cursor_has_more(in)) {
        peers.kind = hash_mix(peers.kind, id_map_get(&stream->modules, cursor_u32(in)));
        peers.kind = hash_mix(peers.kind, cursor_number(in));
    } else {
        peers.kind = hash_mix(peers.kind, map_pair(stream->process, id));
    }
    if (in->failed || !id)
        return;
    uint32_t *index = map_at(&stream->accounts_by_id, id, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)stream->accounts.count;
        uint32_t thread = add_thread(stream, tid, start_us);
        array_push(&stream->accounts, (struct wall_account){.thread = thread, .peers = peers});
        *map_at(&stream->threads_by_tid, tid, 0) = thread;
    }
    profile_name_thread(stream->profile, stream->accounts.items[*index].thread, name);
}

void stream_read_thread_end(struct stream *stream, struct cursor *in)
{
    struct wall_account *account = stream_account(stream, cursor_u32(in));
    int64_t time_us = cursor_time(in);
    if (in->failed || !account)
        return;
    stream->profile->threads.items[account->thread].end_us = time_us;
    wall_account_close(account, stream->profile, time_us);
}
