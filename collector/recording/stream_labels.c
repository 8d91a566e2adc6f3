/* The records that label cost: spans, tags and traces. */
#include "recording/common_fields.h"
#include "recording/stream.h"

#include <string.h>

uint32_t stream_context(const struct stream *stream, uint32_t id)
{
    uint32_t context = stream->contexts.set_count ? id_map_get(&stream->contexts, id) : 0;
    return context == MAP_ABSENT ? 0 : context;
}

void stream_read_label(struct stream *stream, struct cursor *in)
{
    struct profile *profile = stream->profile;
    uint32_t id = stream_read_frame_id(in);
    uint32_t parent_id = cursor_u32(in);
    uint64_t kind = cursor_number(in);
    const char *key = field_read_name(profile, in);
    const char *value = field_read_name(profile, in);

    if (in->failed)
        return;

    uint32_t context = stream_context(stream, parent_id);
    if (kind == WIRE_LABEL_PAUSED || context == CONTEXT_PAUSED)
        context = CONTEXT_PAUSED;
    else if (kind == (*key ? WIRE_LABEL_TAG : WIRE_LABEL_SPAN))
        context = context_add(profile, context ? context : stream->tags, key, value);
    id_map_set(&stream->stacks, id, stream_heap_stack(stream, parent_id));
    id_map_set(&stream->contexts, id, context);
}

void stream_read_trace(struct stream *stream, struct cursor *in)
{
    struct profile *profile = stream->profile;
    if (!context_keeps_traces(profile)) {
        profile->losses.untraced_samples++;
        return;
    }
    const char *trace_id = field_read_name(profile, in);
    stream->span_id = field_read_name(profile, in);
    stream->trace_id = in->failed ? NULL : trace_id;
}

static const char *trimmed_name(struct profile *profile, const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return names_clean(&profile->code.names, start, (size_t)(end - start));
}

void stream_read_tags(struct stream *stream, struct cursor *in)
{
    struct profile *profile = stream->profile;
    const char *tag = field_read_name(profile, in);
    if (in->failed)
        return;
    stream->tags = 0;
    for (const char *end; *tag; tag = end + (*end != '\0')) {
        end = strchrnul(tag, ',');
        const char *equals = memchr(tag, '=', (size_t)(end - tag));
        const char *key = equals ? trimmed_name(profile, tag, equals) : "";
        if (equals && *key)
            stream->tags =
                context_add(profile, stream->tags, key, trimmed_name(profile, equals + 1, end));
    }
    profile->processes.items[stream->process].context = stream->tags;
}

uint32_t stream_role(struct stream *stream, uint32_t thread, uint32_t stack_id)
{
    return context_role(stream->profile, thread, stream_context(stream, stack_id));
}

uint32_t stream_traced_role(struct stream *stream, uint32_t thread, uint32_t stack_id)
{
    uint32_t context = stream_context(stream, stack_id);
    if (stream->trace_id && context != CONTEXT_PAUSED)
        context = context_add_trace(stream->profile, context ? context : stream->tags,
                                    stream->trace_id, stream->span_id);
    stream->trace_id = NULL;
    return context_role(stream->profile, thread, context);
}
