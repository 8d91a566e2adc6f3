/* The threads that a query's patterns keep. */
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "analysis/select.h"
#include "base/memory.h"

struct matcher {
    const char *source; /* NULL matches everything. */
    regex_t pattern;
};

static void matcher_init(struct matcher *matcher, const char *source)
{
    bool is_valid = source && regcomp(&matcher->pattern, source, REG_EXTENDED | REG_NOSUB) == 0;
    matcher->source = is_valid ? source : NULL;
}

static bool matches_text(const struct matcher *matcher, const char *text)
{
    return !matcher->source || regexec(&matcher->pattern, text, 0, NULL, 0) == 0;
}

/* An id must be given whole, or a pattern such as "2" would match threads by chance. */
static bool matches(const struct matcher *matcher, const char *name, uint32_t id)
{
    if (matches_text(matcher, name))
        return true;
    char digits[QUANTITY_MAX_BYTES];
    snprintf(digits, sizeof digits, "%u", id);
    return strcmp(digits, matcher->source) == 0;
}

static void matcher_free(struct matcher *matcher)
{
    if (matcher->source)
        regfree(&matcher->pattern);
}

static bool has_tag(const struct profile *profile, uint32_t context, const char *tag)
{
    const char *equals = strchr(tag, '=');
    char *key = memory_copy_start(tag, (size_t)(equals - tag));
    const char *value = context_find(profile, context, key);
    free(key);
    return strcmp(value ? value : "", equals + 1) == 0;
}

static bool *select_contexts(const struct profile *profile, const struct query *query)
{
    struct matcher matcher;
    bool *keeps = memory_zeroed(profile->contexts.count, sizeof *keeps);
    matcher_init(&matcher, query->span);
    keeps[0] = !query->span;
    for (size_t i = 1; i < profile->contexts.count; i++) {
        const struct context *context = &profile->contexts.items[i];
        keeps[i] = keeps[context->parent] ||
                   (context_is_span(context) && matches_text(&matcher, context->value));
    }
    matcher_free(&matcher);
    for (uint32_t i = 0; i < profile->contexts.count; i++) {
        for (size_t tag = 0; keeps[i] && tag < query->tags.count; tag++)
            keeps[i] = has_tag(profile, i, query->tags.values[tag]);
    }
    return keeps;
}

bool *selection_threads(const struct profile *profile, const struct query *query)
{
    struct matcher matcher;
    bool *keeps_process = memory_zeroed(profile->processes.count, sizeof *keeps_process);
    matcher_init(&matcher, query->process);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        keeps_process[i] = matches(&matcher, process->name, process->pid) ||
                           matches_text(&matcher, process->command) ||
                           (process->title && matches_text(&matcher, process->title));
    }
    matcher_free(&matcher);

    bool *keeps = memory_zeroed(profile->threads.count, sizeof *keeps);
    matcher_init(&matcher, query->thread);
    bool *keeps_context = select_contexts(profile, query);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        bool is_dropped = profile->shown.drops_thread && profile->shown.drops_thread[i];
        keeps[i] = !is_dropped && keeps_context[context_of_thread(profile, i)] &&
                   keeps_process[thread->process] && matches(&matcher, thread->name, thread->tid);
    }
    matcher_free(&matcher);
    free(keeps_context);
    free(keeps_process);
    return keeps;
}

bool *selection_processes(const struct profile *profile, const struct query *query)
{
    bool *keeps_thread = selection_threads(profile, query);
    bool *keeps = memory_zeroed(profile->processes.count, sizeof *keeps);
    for (size_t i = 1; i < profile->threads.count; i++)
        keeps[profile->threads.items[i].process] |= keeps_thread[i];
    free(keeps_thread);
    return keeps;
}
