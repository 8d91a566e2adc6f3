#include "recording/own_records.h"

#include "recording/common_fields.h"

#include <string.h>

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
    profile_date(profile, start_us, unix_us);
}

void own_write_launch_end(struct encoder *out, const struct launch *launch)
{
    encoder_time(out, launch->end_us);
    encoder_number(out, launch->ending == PROCESS_KILLED);
    encoder_number(out, (uint64_t)launch->status);
    encoder_number(out, (uint64_t)launch->cpu_us);
    encoder_number(out, launch->was_stopped);
    if (launch->survivor_count) {
        encoder_number(out, launch->survivor_count);
        encoder_number(out, launch->survivor_pid);
        encoder_string(out, launch->survivor_name);
    }
    encoder_record(out, OWN_LAUNCH_END);
    encoder_chunk(out, 0);
}

void own_read_launch_end(struct profile *profile, struct cursor *in, struct launch *launch)
{
    int64_t end_us = cursor_time(in);
    bool was_killed = cursor_at_most(in, 1);
    int status = cursor_status(in);
    int64_t cpu_us = cursor_amount(in);
    bool was_stopped = cursor_has_more(in) && cursor_at_most(in, 1);
    uint32_t survivor_count = cursor_has_more(in) ? cursor_u32(in) : 0;
    uint32_t survivor_pid = survivor_count ? cursor_u32(in) : 0;
    const char *survivor_name = survivor_count ? field_read_name(profile, in) : NULL;
    if (in->failed)
        return;
    launch->survivor_count = survivor_count;
    launch->survivor_pid = survivor_pid;
    launch->survivor_name = survivor_name;
    launch->end_us = end_us;
    launch->ending = was_killed ? PROCESS_KILLED : PROCESS_EXITED;
    launch->status = status;
    launch->cpu_us = cpu_us;
    launch->was_stopped = was_stopped;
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
    record.status = cursor_status(in);
    if (cursor_has_more(in)) {
        record.pids.pid_namespace = cursor_u32(in);
        record.pids.outer_pid = cursor_u32(in);
        record.pids.outer_parent_pid = cursor_u32(in);
    }
    return record;
}

void own_write_sender(struct encoder *out, uint64_t stream_id, uint32_t uid)
{
    encoder_number(out, stream_id);
    encoder_number(out, uid);
    encoder_record(out, OWN_SENDER);
    encoder_chunk(out, 0);
}

void own_read_sender(struct profile *profile, struct cursor *in, struct map *senders)
{
    uint64_t stream_id = cursor_number(in);
    uint32_t uid = (uint32_t)cursor_at_most(in, SENDER_UID_SEVERAL);
    if (in->failed || !uid)
        return;
    *map_at(senders, stream_id, 0) = uid;
    bool is_only_one = !profile->sender_uid || profile->sender_uid == uid;
    profile->sender_uid = is_only_one ? uid : SENDER_UID_SEVERAL;
}

void own_write_title(struct encoder *out, const char *title)
{
    encoder_string(out, title);
    encoder_record(out, OWN_TITLE);
    encoder_chunk(out, 0);
}

void own_read_title(struct profile *profile, struct cursor *in)
{
    const char *title = field_read_name(profile, in);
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

uint32_t own_read_note(struct profile *profile, struct cursor *in)
{
    uint64_t note = cursor_number(in);
    const char *detail = field_read_name(profile, in);
    if (in->failed || note >= WIRE_NOTES)
        return 0;
    if (!profile->losses.notes[note])
        profile->losses.notes[note] = detail;
    return 1U << note;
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
        encoder_chunk_if_full(out);
    }
    encoder_chunk(out, 0);
}
