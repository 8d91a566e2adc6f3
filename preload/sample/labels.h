/* The spans, tags and trace that one thread is in. Only that thread changes them; its signal
 * handler reads them, and so does the helper while the thread is blocked.
 * A label rides on a stack as one more frame at its inner end, so every table that holds stacks
 * holds labels too. */
#ifndef PROF_SAMPLE_LABELS_H
#define PROF_SAMPLE_LABELS_H

#include "sample/stacks.h"

enum {
    LABELS_MAX_SPANS = 32,
    LABELS_MAX_TAGS = 16,
    LABELS_MAX = LABELS_MAX_SPANS + LABELS_MAX_TAGS + 1,
    LABELS_ID_BYTES = 40
};

/* A label's frame has its id for an address. This one has no name. */
enum { LABEL_PAUSED = 1 };

/* Empty strings for none. */
struct trace_ids {
    char trace[LABELS_ID_BYTES];
    char span[LABELS_ID_BYTES];
};

/* All zeroes is none. Ids are those of label_names.h, or 0 for a vacant place. */
struct labels {
    uint32_t span_depth; /* May be more than is kept. */
    uint32_t tag_count;
    uint16_t spans[LABELS_MAX_SPANS];
    uint16_t tag_keys[LABELS_MAX_TAGS];
    uint16_t tag_values[LABELS_MAX_TAGS];
    struct trace_ids ids;
};

/* Any of the strings may be NULL. */
void labels_begin_span(struct labels *labels, const char *name);
void labels_end_span(struct labels *labels);
void labels_set_tag(struct labels *labels, const char *key, const char *value);
void labels_set_trace(struct labels *labels, const char *trace_id, const char *span_id);

/* The stack with the tags and then the spans added. */
uint32_t labels_add_to_stack(const struct labels *labels, struct stacks *stacks, uint32_t stack);

static inline bool labels_are_set(const struct labels *labels)
{
    return labels->span_depth | labels->tag_count;
}

#endif
