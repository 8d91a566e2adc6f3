#include "sample/labels.h"

#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "base/drops.h"
#include "sample/label_names.h"
#include "unwind/frame.h"

_Static_assert((int)LABEL_PAUSED < (int)LABEL_FIRST_ID, "no name has that id");

/* The place is taken before it is filled, so a signal handler's own spans go above it. */
void labels_begin_span(struct labels *labels, const char *name)
{
    uint32_t depth = labels->span_depth++;
    atomic_signal_fence(memory_order_seq_cst);
    if (unlikely(!name || depth >= LABELS_MAX_SPANS))
        drops_add(WIRE_DROP_LABELS, 1);
    if (likely(depth < LABELS_MAX_SPANS))
        labels->spans[depth] =
            (uint16_t)label_names_intern(LABEL_OF_SPANS, name && *name ? name : "[unnamed]");
}

void labels_end_span(struct labels *labels)
{
    if (unlikely(!labels->span_depth)) {
        drops_add(WIRE_DROP_SPAN_ENDS, 1);
        return;
    }
    if (likely(labels->span_depth <= LABELS_MAX_SPANS))
        labels->spans[labels->span_depth - 1] = 0;
    atomic_signal_fence(memory_order_seq_cst);
    labels->span_depth--;
}

/* The key's own place, or else the first that is vacant; LABELS_MAX_TAGS if there is neither. */
static uint32_t place_of(const struct labels *labels, uint32_t key)
{
    uint32_t vacant = labels->tag_count;
    for (uint32_t place = labels->tag_count; place-- > 0;) {
        if (labels->tag_keys[place] == key)
            return place;
        vacant = labels->tag_values[place] ? vacant : place;
    }
    return vacant;
}

void labels_set_tag(struct labels *labels, const char *key, const char *value)
{
    uint32_t key_id = key && *key ? label_names_intern(LABEL_OF_KEYS, key) : 0;
    uint32_t place = place_of(labels, key_id);
    if (unlikely(!key_id || place == LABELS_MAX_TAGS)) {
        drops_add(WIRE_DROP_LABELS, value != NULL);
        return;
    }
    labels->tag_values[place] = value ? (uint16_t)label_names_intern(key_id, value) : 0;
    labels->tag_keys[place] = (uint16_t)key_id;
    labels->tag_count = GREATER(labels->tag_count, place + 1);
    while (labels->tag_count && !labels->tag_values[labels->tag_count - 1])
        labels->tag_count--;
}

static void copy_id(char *copy, const char *id)
{
    size_t length = strnlen(id, LABELS_ID_BYTES);
    if (unlikely(length == LABELS_ID_BYTES)) {
        drops_add(WIRE_DROP_LABELS, 1);
        length--;
    }
    memcpy(copy, id, length);
    copy[length] = '\0';
}

/* The first byte comes last, so a sample sees the whole of both ids or no trace at all. */
void labels_set_trace(struct labels *labels, const char *trace_id, const char *span_id)
{
    struct trace_ids ids = {0};
    labels->ids.trace[0] = '\0';
    if (!trace_id)
        return;
    copy_id(ids.trace, trace_id);
    copy_id(ids.span, span_id ? span_id : "");
    atomic_signal_fence(memory_order_seq_cst);
    memcpy((char *)&labels->ids + 1, (const char *)&ids + 1, sizeof ids - 1);
    atomic_signal_fence(memory_order_seq_cst);
    labels->ids.trace[0] = ids.trace[0];
}

static uint32_t add_all(struct stacks *stacks, uint32_t stack, const uint16_t *ids, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (ids[i])
            stack = stacks_extend(stacks, stack, frame_make(LABEL_MODULE_ID, ids[i]));
    }
    return stack;
}

uint32_t labels_add_to_stack(const struct labels *labels, struct stacks *stacks, uint32_t stack)
{
    stack = add_all(stacks, stack, labels->tag_values, LESSER(labels->tag_count, LABELS_MAX_TAGS));
    return add_all(stacks, stack, labels->spans, LESSER(labels->span_depth, LABELS_MAX_SPANS));
}
