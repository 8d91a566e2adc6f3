/* Gathers what parents and the collector say of processes. family.c draws the conclusions. */
#include "recording/family.h"

void family_read_program(struct family *family, struct profile *profile, uint32_t reporter,
                         struct cursor *in)
{
    struct family_event event = {FAMILY_PROGRAM, .reporter = reporter, .time_us = cursor_time(in)};
    event.pid = cursor_u32(in);
    event.flags = cursor_u32(in);
    struct bytes path = cursor_string(in);
    struct bytes arguments = cursor_string(in);
    if (in->failed)
        return;
    event.raw_path = names_raw(&profile->code.names, path.start, path.length);
    event.command = profile_command(profile, arguments.start, arguments.length);
    array_push(&family->events, event);
}

void family_read_reaped(struct family *family, uint32_t reporter, struct cursor *in)
{
    struct family_event event = {FAMILY_REAPED, .reporter = reporter, .time_us = cursor_time(in)};
    event.pid = cursor_u32(in);
    event.ending = cursor_at_most(in, 1) ? PROCESS_KILLED : PROCESS_EXITED;
    event.status = cursor_status(in);
    event.cpu_us = cursor_amount(in);
    event.is_from_tracer = cursor_has_more(in) && cursor_at_most(in, 1);
    if (!in->failed)
        array_push(&family->events, event);
}

void family_read_obstacle(struct family *family, struct profile *profile, struct cursor *in)
{
    struct bytes path = cursor_string(in);
    uint64_t obstacle = cursor_number(in);
    if (!in->failed && obstacle && obstacle < OBSTACLES)
        *map_at(&family->obstacles,
                (uintptr_t)names_raw(&profile->code.names, path.start, path.length), 0) =
            (uint32_t)obstacle;
}

void family_free(struct family *family)
{
    array_free(&family->events);
    map_free(&family->obstacles);
}
