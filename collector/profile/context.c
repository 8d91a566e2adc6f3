#include "profile/context.h"

#include <string.h>

#include "profile/profile.h"

/* Every request has a trace of its own, so traces must give way long before spans and tags do. */
enum { MAX_CONTEXTS = 1 << 18, MAX_ROLES = 1 << 18, MAX_TRACES = 1 << 14, MAX_DEPTH = 128 };

/* A server may start a thread for each request. Tags give way before spans, which have the spare.
 */
enum { ROLES_PER_THREAD = 8, SPARE_ROLES = 1 << 16 };

static uint32_t give_up(struct profile *profile, uint32_t instead)
{
    profile->losses.drops[WIRE_DROP_LABELS]++;
    return instead;
}

static uint64_t hash_label(const char *key, const char *value)
{
    return hash_pair((uintptr_t)key, (uintptr_t)value);
}

uint32_t context_add(struct profile *profile, uint32_t parent, const char *key, const char *value)
{
    uint32_t index = map_get(&profile->context_index, hash_label(key, value), parent);
    if (index != MAP_ABSENT)
        return index;
    struct context outer = profile->contexts.items[parent];
    if (profile->contexts.count >= MAX_CONTEXTS || outer.depth >= MAX_DEPTH)
        return give_up(profile, parent);
    index = *map_at(&profile->context_index, hash_label(key, value), parent) =
        (uint32_t)profile->contexts.count;
    array_push(&profile->contexts,
               (struct context){key, value, parent, outer.depth + 1, outer.has_span || !*key});
    return index;
}

uint32_t context_add_trace(struct profile *profile, uint32_t parent, const char *trace_id,
                           const char *span_id)
{
    size_t count = profile->contexts.count;
    uint32_t context =
        context_add(profile, parent, code_name(&profile->code, CONTEXT_TRACE_KEY), trace_id);
    if (*span_id)
        context =
            context_add(profile, context, code_name(&profile->code, CONTEXT_SPAN_KEY), span_id);
    profile->trace_count += profile->contexts.count > count;
    return context;
}

bool context_keeps_traces(const struct profile *profile)
{
    return profile->trace_count < MAX_TRACES;
}

bool context_times_traces(const struct profile *profile)
{
    return profile->trace_count < MAX_TRACES / 2;
}

uint32_t context_without_trace(const struct profile *profile, uint32_t context)
{
    const struct context *contexts = profile->contexts.items;
    if (strcmp(contexts[context].key, CONTEXT_SPAN_KEY) == 0)
        context = contexts[context].parent;
    return strcmp(contexts[context].key, CONTEXT_TRACE_KEY) == 0 ? contexts[context].parent
                                                                 : context;
}

uint32_t context_without_tags(struct profile *profile, uint32_t thread, uint32_t context)
{
    uint32_t bare = profile->processes.items[profile->threads.items[thread].process].context;
    const char *spans[MAX_DEPTH];
    size_t count = 0;
    for (; context > CONTEXT_PAUSED && count < MAX_DEPTH;
         context = profile->contexts.items[context].parent) {
        if (context_is_span(&profile->contexts.items[context]))
            spans[count++] = profile->contexts.items[context].value;
    }
    while (count)
        bare = context_add(profile, bare, code_name(&profile->code, ""), spans[--count]);
    return bare;
}

static bool has_room_for_role(const struct profile *profile, size_t most_count)
{
    size_t real_count = profile->threads.count - profile->role_index.count;
    return profile->role_index.count < most_count + ROLES_PER_THREAD * real_count;
}

uint32_t context_role(struct profile *profile, uint32_t thread, uint32_t context)
{
    if (!context)
        return thread;
    uint32_t role = map_get(&profile->role_index, thread, context);
    if (role != MAP_ABSENT)
        return role;
    if (context != CONTEXT_PAUSED && !has_room_for_role(profile, MAX_ROLES)) {
        uint32_t bare = context_without_tags(profile, thread, context);
        if (bare != context)
            return give_up(profile, context_role(profile, thread, bare));
        if (!has_room_for_role(profile, MAX_ROLES + SPARE_ROLES))
            return give_up(profile, thread);
    }
    role = *map_at(&profile->role_index, thread, context) = (uint32_t)profile->threads.count;
    struct thread copy = profile->threads.items[thread];
    copy.real = thread;
    copy.context = context;
    array_push(&profile->threads, copy);
    profile->threads.items[thread].next_role = role;
    return role;
}

uint32_t context_of_thread(const struct profile *profile, uint32_t index)
{
    const struct thread *thread = &profile->threads.items[index];
    return thread->context ? thread->context : profile->processes.items[thread->process].context;
}

const char *context_find(const struct profile *profile, uint32_t context, const char *key)
{
    for (; context; context = profile->contexts.items[context].parent) {
        if (strcmp(profile->contexts.items[context].key, key) == 0)
            return profile->contexts.items[context].value;
    }
    return NULL;
}

bool context_is_profiled(const struct profile *profile, uint32_t index)
{
    const struct thread *thread = &profile->threads.items[index];
    if (thread->context == CONTEXT_PAUSED)
        return false;
    return !(profile->processes.items[thread->process].gates & WIRE_GATE_SPANS) ||
           profile->contexts.items[thread->context].has_span;
}
