#include "store/owners.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

/* Past these, the processes that have ended and the threads are told apart only by name. */
enum { MOST_PROCESSES = 2048, MOST_THREADS = 16384 };

static const char *own_name(const struct owners *owners, const char *name)
{
    return code_name(&owners->blend->profile->code, name);
}

static uint32_t find_context(struct owners *owners, uint32_t index, uint32_t root)
{
    if (index <= CONTEXT_PAUSED)
        return root;
    uint32_t found = map_get(&owners->contexts, index, root);
    if (found != MAP_ABSENT)
        return found;
    struct profile *profile = owners->blend->profile;
    const struct context *context = &owners->source->contexts.items[index];
    found = find_context(owners, context->parent, root);
    bool is_trace = strcmp(context->key, CONTEXT_TRACE_KEY) == 0;
    bool is_dropped = strcmp(context->key, STORE_SERVICE_KEY) == 0 && !*context->value;
    if (is_trace || strcmp(context->key, CONTEXT_SPAN_KEY) == 0) {
        bool is_wanted = owners->blend->selection.wants_traces;
        is_dropped = !is_wanted || !context_keeps_traces(profile);
        profile->losses.untraced_samples += is_wanted && is_dropped && is_trace;
        profile->trace_count += !is_dropped && is_trace;
    }
    if (!is_dropped)
        found = context_add(profile, found, own_name(owners, context->key),
                            own_name(owners, context->value));
    *map_at(&owners->contexts, index, root) = found;
    return found;
}

static uint32_t add_process(struct owners *owners, struct process process)
{
    struct profile *profile = owners->blend->profile;
    uint32_t index = profile_add_process(profile, process.pid);
    process.command = own_name(owners, process.pid ? process.command : process.name);
    process.cpu_us = process.helper_cpu_us = process.missing_cpu_us = 0;
    process.parent = process.scan_count = 0;
    process.obstacle = OBSTACLE_NONE;
    process.raw_program = process.program = NULL;
    process.scan = (struct scan){0};
    process.scan_outcome = WIRE_SCAN_DONE;
    profile->processes.items[index] = process;
    array_push(&profile->timeline.heaps, (struct heap){.start_us = INT64_MAX, .process = index});
    return index;
}

static void absorb_process(struct process *sum, const struct process *part, double share)
{
    sum->start_us = lesser(sum->start_us, part->start_us);
    sum->end_us = greater(sum->end_us, part->end_us);
    /* With samples, the clock is their sum, which follows a range more closely. */
    if (!part->cpu_hz)
        sum->cpu_us += (int64_t)((double)part->cpu_us * share);
    sum->helper_cpu_us += (int64_t)((double)part->helper_cpu_us * share);
    sum->peak_resident_bytes = greater(sum->peak_resident_bytes, part->peak_resident_bytes);
    sum->cpu_hz = (uint32_t)greater(sum->cpu_hz, part->cpu_hz);
    sum->wall_hz = (uint32_t)greater(sum->wall_hz, part->wall_hz);
    sum->runtime = sum->runtime ? sum->runtime : part->runtime;
    sum->title = part->title ? part->title : sum->title;
    sum->gates |= part->gates;
    sum->has_opened_gate |= part->has_opened_gate;
}

static uint32_t find_process(struct owners *owners, uint32_t source_index)
{
    struct blend *blend = owners->blend;
    struct profile *profile = blend->profile;
    struct process part = owners->source->processes.items[source_index];
    int64_t length_us = part.end_us - part.start_us;
    if (part.end_us > blend->selection.to_us)
        part.ending = PROCESS_UNFINISHED;
    part.start_us = greater(part.start_us, blend->selection.from_us);
    part.end_us = greater(part.start_us, lesser(part.end_us, blend->selection.to_us));
    part.name = own_name(owners, part.name);
    part.title = part.title ? own_name(owners, part.title) : NULL;
    const char *tag = context_find(owners->source, part.context, STORE_SERVICE_KEY);
    if (!tag || !*tag)
        owners->services[source_index] =
            context_add(profile, 0, own_name(owners, STORE_SERVICE_KEY),
                        own_name(owners, labels_service(owners->source, source_index)));
    part.context = find_context(owners, part.context, owners->services[source_index]);

    uint64_t kind = hash_mix(hash_pair(part.pid_namespace, (uintptr_t)part.name), part.context);
    uint32_t index = map_get(&blend->process_index, kind, part.pid);
    /* Pids are used again, and each run of the server reads the calendar anew. */
    if (index != MAP_ABSENT && part.pid &&
        llabs(profile->processes.items[index].program_start_us - part.program_start_us) > SECOND_US)
        index = MAP_ABSENT;
    if (index == MAP_ABSENT && profile->processes.count > MOST_PROCESSES &&
        part.ending != PROCESS_UNFINISHED) {
        part.pid = 0;
        part.title = NULL;
        index = map_get(&blend->process_index, kind, part.pid);
    }
    if (index == MAP_ABSENT) {
        index = add_process(owners, part);
        *map_at(&blend->process_index, kind, part.pid) = index;
    }
    absorb_process(&profile->processes.items[index], &part,
                   length_us > 0 ? (double)(part.end_us - part.start_us) / (double)length_us : 1);
    profile_cover(profile, part.start_us);
    profile_cover(profile, part.end_us);
    return index;
}

struct owners owners_start(struct blend *blend, const struct profile *source)
{
    struct owners owners = {
        .blend = blend,
        .source = source,
        .processes = memory_zeroed(source->processes.count, sizeof *owners.processes),
        .services = memory_zeroed(source->processes.count, sizeof *owners.services),
        .threads = memory_zeroed(source->threads.count, sizeof *owners.threads),
        .waits = memory_zeroed(source->waits.count, sizeof *owners.waits),
    };
    struct text labels = {0};
    for (uint32_t i = 1; i < source->processes.count; i++) {
        const struct process *process = &source->processes.items[i];
        if (process->start_us >= blend->selection.to_us ||
            process->end_us < blend->selection.from_us)
            continue;
        labels_of_process(&labels, source, i);
        if (labels_match(labels.bytes, &blend->selection))
            owners.processes[i] = find_process(&owners, i);
    }
    text_free(&labels);
    return owners;
}

static uint32_t find_real_thread(struct owners *owners, const struct thread *part)
{
    struct blend *blend = owners->blend;
    struct profile *profile = blend->profile;
    uint32_t process = owners->processes[part->process];
    const struct process *owner = &profile->processes.items[process];
    const char *name = own_name(owners, part->name);
    uint32_t tid = owner->pid ? part->tid : 0;
    uint32_t index = tid ? map_get(&blend->thread_index, tid, process) : MAP_ABSENT;
    if (index == MAP_ABSENT && blend->real_thread_count >= MOST_THREADS)
        tid = 0;
    uint32_t *known = map_at(&blend->thread_index, tid ? tid : (uintptr_t)name, process);
    int64_t start_us = lesser(greater(part->start_us, owner->start_us), owner->end_us);
    int64_t end_us = greater(lesser(part->end_us, owner->end_us), start_us);
    if (*known == MAP_ABSENT) {
        *known = profile_add_thread(profile, process, tid);
        blend->real_thread_count++;
        profile->threads.items[*known].name = name;
        profile->threads.items[*known].start_us = start_us;
    }
    struct thread *thread = &profile->threads.items[*known];
    thread->start_us = lesser(thread->start_us, start_us);
    thread->end_us = greater(thread->end_us, end_us);
    return *known;
}

uint32_t owners_thread(struct owners *owners, uint32_t thread)
{
    const struct thread *part = &owners->source->threads.items[thread];
    if (owners->threads[thread] || !owners->processes[part->process])
        return owners->threads[thread];
    if (part->real == thread)
        return owners->threads[thread] = find_real_thread(owners, part);
    struct profile *profile = owners->blend->profile;
    uint32_t real = owners_thread(owners, part->real);
    uint32_t context = find_context(owners, part->context, owners->services[part->process]);
    bool is_plain = context == context_of_thread(profile, real);
    return owners->threads[thread] = is_plain ? real : context_role(profile, real, context);
}

uint32_t owners_wait(struct owners *owners, uint32_t wait)
{
    if (!wait || owners->waits[wait])
        return owners->waits[wait];
    struct wait part = owners->source->waits.items[wait];
    part.action = own_name(owners, part.action);
    part.object = own_name(owners, part.object);
    part.holder = owners_thread(owners, part.holder);
    return owners->waits[wait] = profile_wait(owners->blend->profile, part);
}

void owners_free(struct owners *owners)
{
    free(owners->processes);
    free(owners->services);
    free(owners->threads);
    free(owners->waits);
    map_free(&owners->contexts);
}
