#include "profile/profile.h"

#include "base/memory.h"
#include "profile/command_line.h"

/* A server meets new peers and paths for as long as it runs. */
enum { MAX_DETAILED_WAITS = 1 << 16 };

struct profile *profile_new(void)
{
    struct profile *profile = memory_zeroed(1, sizeof *profile);
    code_init(&profile->code);
    profile_add_process(profile, 0);
    profile_add_thread(profile, 0, 0);
    const char *blank = code_name(&profile->code, "");
    array_push(&profile->waits, (struct wait){.action = blank, .object = blank});
    while (profile->contexts.count <= CONTEXT_PAUSED)
        array_push(&profile->contexts, (struct context){.key = blank, .value = blank});
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    code_free(&profile->code);
    timeline_free(&profile->timeline);
    holes_free(&profile->holes);
    shown_free(&profile->shown);
    for (size_t i = 0; i < profile->processes.count; i++)
        scan_clear(&profile->processes.items[i].scan);
    array_free(&profile->processes);
    array_free(&profile->threads);
    array_free(&profile->waits);
    map_free(&profile->wait_index);
    array_free(&profile->contexts);
    map_free(&profile->context_index);
    map_free(&profile->role_index);
    array_free(&profile->imports.notes);
    free(profile);
}

uint32_t profile_add_process(struct profile *profile, uint32_t pid)
{
    const char *blank = code_name(&profile->code, "");
    array_push(&profile->processes,
               (struct process){.name = blank, .command = blank, .pid = pid, .own_pid = pid});
    return (uint32_t)profile->processes.count - 1;
}

uint32_t profile_add_thread(struct profile *profile, uint32_t process, uint32_t tid)
{
    const char *blank = code_name(&profile->code, "");
    uint32_t index = (uint32_t)profile->threads.count;
    array_push(&profile->threads,
               (struct thread){.name = blank, .process = process, .tid = tid, .real = index});
    return index;
}

void profile_name_thread(struct profile *profile, uint32_t thread, const char *name)
{
    for (; thread && profile->threads.items[thread].name != name;
         thread = profile->threads.items[thread].next_role)
        profile->threads.items[thread].name = name;
}

void profile_add_sample(struct profile *profile, const struct sample *sample)
{
    if (context_is_profiled(profile, sample->thread))
        timeline_add_sample(&profile->timeline, sample);
}

void profile_add_unsampled(struct profile *profile, struct sample sample)
{
    sample.stack = code_labelled_stack(&profile->code, 0, LABEL_UNSAMPLED);
    sample.variance = (float)sample.weight_us * (float)sample.weight_us;
    if (sample.weight_us)
        profile_add_sample(profile, &sample);
}

static uint64_t hash_wait(const struct wait *wait)
{
    uint64_t hash = hash_pair((uintptr_t)wait->action, (uintptr_t)wait->object);
    return hash_mix(hash, map_pair(wait->lock, wait->holder));
}

bool profile_keeps_wait_details(const struct profile *profile)
{
    return profile->waits.count < MAX_DETAILED_WAITS;
}

uint32_t profile_wait(struct profile *profile, struct wait wait)
{
    uint32_t known = map_get(&profile->wait_index, hash_wait(&wait), wait.object_kind);
    if (known != MAP_ABSENT)
        return known;
    if (!profile_keeps_wait_details(profile)) {
        wait.object = profile->waits.items[0].object;
        wait.lock = wait.holder = 0;
    }
    uint32_t *index = map_at(&profile->wait_index, hash_wait(&wait), wait.object_kind);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)profile->waits.count;
        array_push(&profile->waits, wait);
    }
    return *index;
}

void profile_cover(struct profile *profile, int64_t time_us)
{
    if (!profile->has_times) {
        profile->start_us = profile->end_us = time_us;
        profile->has_times = true;
    } else if (time_us > profile->end_us) {
        profile->end_us = time_us;
    } else if (time_us < profile->start_us) {
        if (profile->start_unix_us)
            profile->start_unix_us -= profile->start_us - time_us;
        profile->start_us = time_us;
    }
}

void profile_date(struct profile *profile, int64_t time_us, int64_t unix_us)
{
    if (!profile->start_unix_us)
        profile->start_unix_us = unix_us - (time_us - profile->start_us);
}

const char *profile_command(struct profile *profile, const char *arguments, size_t length)
{
    struct text line = {0};
    command_line_format(&line, arguments, length, profile->show_secrets);
    const char *command = names_clean(&profile->code.names, text_string(&line), line.length);
    text_free(&line);
    return command;
}

const char *profile_process_title(struct profile *profile, const char *title, size_t length)
{
    struct text text = {0};
    text_add_bytes(&text, title, length);
    if (!profile->show_secrets)
        command_line_mask(&text);
    const char *shown = code_name(&profile->code, text_string(&text));
    text_free(&text);
    return shown;
}

/* One that was attached to may have started long before it was seen. */
static int64_t birth_us(const struct process *process)
{
    return process->program_start_us < process->start_us ? process->program_start_us
                                                         : process->start_us;
}

static int compare_births(const void *left, const void *right, void *context)
{
    const struct process *processes = context;
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    int order = COMPARE(birth_us(&processes[first]), birth_us(&processes[second]));
    return order ? order : COMPARE(first, second);
}

uint32_t *profile_processes_by_birth(const struct profile *profile, size_t first)
{
    size_t count = profile->processes.count - first;
    uint32_t *order = memory_zeroed(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)(first + i);
    qsort_r(order, count, sizeof *order, compare_births, profile->processes.items);
    return order;
}
