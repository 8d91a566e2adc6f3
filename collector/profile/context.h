/* The spans and tags that cost was incurred under.
 * Cost under a context belongs to a *role*: an entry among the profile's threads that stands for a
 * real thread in that context, and has its process, id and name. So whatever selects or sums by
 * thread can do so by span and tag. */
#ifndef PROF_PROFILE_CONTEXT_H
#define PROF_PROFILE_CONTEXT_H

#include <stdbool.h>
#include <stdint.h>

#define CONTEXT_TRACE_KEY "trace_id"
#define CONTEXT_SPAN_KEY "span_id"

/* What was allocated while sampling was stopped. No cost is kept under it. */
enum { CONTEXT_PAUSED = 1 };

struct profile;

/* One span or tag, inside the context of a lower index. Index 0 is none. */
struct context {
    const char *key; /* Empty for a span. */
    const char *value;
    uint32_t parent;
    uint32_t depth;
    bool has_span; /* It, or one that it is inside. */
};

static inline bool context_is_span(const struct context *context)
{
    return context->has_span && !*context->key;
}

/* The strings must be interned. Past a limit, these give the parent and count a drop. */
uint32_t context_add(struct profile *profile, uint32_t parent, const char *key, const char *value);
uint32_t context_add_trace(struct profile *profile, uint32_t parent, const char *trace_id,
                           const char *span_id);

/* False once so many traces are kept that later ones should be left out. */
bool context_keeps_traces(const struct profile *profile);

/* The same for a trace that only a clock met, which gives way sooner. */
bool context_times_traces(const struct profile *profile);

/* The context that a trace is inside; or the same, if it is no trace. */
uint32_t context_without_trace(const struct profile *profile, uint32_t context);

/* The same spans, under only the tags of the thread's process. */
uint32_t context_without_tags(struct profile *profile, uint32_t thread, uint32_t context);

/* The role of a real thread in a context; or the thread itself, for 0. Past a limit the role lacks
 * the tags, and past another the spans too. */
uint32_t context_role(struct profile *profile, uint32_t thread, uint32_t context);

/* A role's context, or for a real thread the tags of its process. */
uint32_t context_of_thread(const struct profile *profile, uint32_t index);

/* The innermost value of a tag, or NULL. The empty key gives the innermost span. */
const char *context_find(const struct profile *profile, uint32_t context, const char *key);

/* False for cost outside the part that the program asked to have profiled. */
bool context_is_profiled(const struct profile *profile, uint32_t index);

#endif
