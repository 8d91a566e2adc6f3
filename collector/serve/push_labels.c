#include "serve/push_labels.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/strings.h"
#include "base/units.h"
#include "store/reader.h"

#define SERVICE_LABEL "service_name"
#define HOST_LABEL "hostname"
#define SPAN_LABEL "span"

/* Pyroscope takes 30 labels. The rest are left for a trace, and for what a relay adds. */
enum { MAX_LABELS = 24, MAX_LABEL_CHARACTERS = 200, SERIES_LIFE_S = 3600 };

/* How full the budget may be for a new series of each sort, so that spans give way first. */
enum { SPANS_PERCENT = 50, TAGS_PERCENT = 80, SERVICES_PERCENT = 100 };

void push_budget_advance(struct push_budget *budget, int64_t now_us)
{
    budget->now_us = now_us;
    map_free(&budget->index);
    size_t count = 0;
    for (size_t i = 0; i < budget->series.count; i++) {
        struct push_series series = budget->series.items[i];
        if (now_us - series.used_us > (int64_t)SERIES_LIFE_S * SECOND_US)
            continue;
        *map_at(&budget->index, series.hash, 0) = (uint32_t)count;
        budget->series.items[count++] = series;
    }
    budget->series.count = count;
}

void push_budget_free(struct push_budget *budget)
{
    array_free(&budget->series);
    map_free(&budget->index);
}

static bool admit(struct push_budget *budget, uint64_t hash, size_t percent)
{
    uint32_t index = map_get(&budget->index, hash, 0);
    if (index != MAP_ABSENT) {
        budget->series.items[index].used_us = budget->now_us;
        return true;
    }
    if (budget->series.count * PERCENT >= budget->max_count * percent)
        return false;
    *map_at(&budget->index, hash, 0) = (uint32_t)budget->series.count;
    array_push(&budget->series, (struct push_series){hash, budget->now_us});
    return true;
}

/* The same in any order, and for two sets the sum of theirs. */
static uint64_t hash_labels(const struct pprof_labels *labels)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < labels->list.count; i++) {
        const struct pprof_label *label = &labels->list.items[i];
        uint64_t key_hash = hash_mix(0, hash_bytes(label->key, strlen(label->key)));
        sum += hash_mix(key_hash, hash_bytes(label->value, strlen(label->value)));
    }
    return sum;
}

static uint32_t number_set(struct push_labeller *labeller, const struct pprof_labels *labels)
{
    array_extend(&labeller->sets, 1);
    if (!labels->list.count)
        return 0;
    uint32_t *index = map_at(&labeller->set_index, hash_labels(labels), 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)labeller->sets.count;
        array_extend(&labeller->sets, *index + 1);
        for (size_t i = 0; i < labels->list.count; i++)
            array_push(&labeller->sets.items[*index].list, labels->list.items[i]);
    }
    return *index;
}

static const char *keep_cut(struct push_labeller *labeller, const char *clean)
{
    struct text cut = {0};
    text_add_cut(&cut, clean, MAX_LABEL_CHARACTERS);
    const char *kept = names_raw(&labeller->names, text_string(&cut), cut.length);
    text_free(&cut);
    return kept;
}

/* Letters, digits and `_`, with no digit first. Names that start `__` are the server's. */
static const char *valid_name(struct push_labeller *labeller, const char *key)
{
    struct text name = {0};
    for (; *key && name.length < MAX_LABEL_CHARACTERS; key = string_next_character(key))
        text_add_bytes(&name, isalnum((unsigned char)*key) ? key : "_", 1);
    struct text whole = {0};
    const char *plain = text_string(&name);
    bool is_barred = isdigit((unsigned char)*plain) || string_starts_with(plain, "__") ||
                     strcmp(plain, SERVICE_LABEL) == 0;
    text_format(&whole, "%s%s", is_barred ? "tag_" : "", plain);
    const char *kept = names_raw(&labeller->names, whole.bytes, whole.length);
    text_free(&whole);
    text_free(&name);
    return kept;
}

static bool has_label(const struct pprof_labels *labels, const char *name)
{
    for (size_t i = 0; i < labels->list.count; i++) {
        if (strcmp(labels->list.items[i].key, name) == 0)
            return true;
    }
    return false;
}

static void add(struct pprof_labels *labels, const char *name, const char *value)
{
    if (value && *value && !has_label(labels, name))
        array_push(&labels->list, (struct pprof_label){name, value});
}

static bool is_set_apart(const char *name)
{
    static const char *const names[] = {STORE_SERVICE_KEY, HOST_LABEL, CONTEXT_TRACE_KEY,
                                        CONTEXT_SPAN_KEY,  "pid",      "tid"};
    return string_among(name, names, LENGTH_OF(names));
}

/* Adds the keys found in the context `keys` that `taken` lacks, with their innermost values in
 * `values`. False if there was no room for one. */
static bool add_context(struct push_labeller *labeller, struct pprof_labels *labels,
                        const struct pprof_labels *taken, uint32_t keys, uint32_t values)
{
    const struct profile *profile = labeller->profile;
    for (; keys; keys = profile->contexts.items[keys].parent) {
        const char *key = profile->contexts.items[keys].key;
        const char *name = *key ? valid_name(labeller, key) : SPAN_LABEL;
        const char *value = context_find(profile, values, key);
        if (!value || is_set_apart(name) || has_label(taken, name) || has_label(labels, name))
            continue;
        if (labels->list.count + taken->list.count >= MAX_LABELS)
            return false;
        add(labels, name, keep_cut(labeller, value));
    }
    return true;
}

/* Without a host, two machines' profiles of one interval would be taken for copies. */
static void add_origin(struct push_labeller *labeller, struct pprof_labels *labels,
                       const char *service, const char *host)
{
    char own_host[HOST_NAME_MAX + 1] = "";
    if (!host && gethostname(own_host, sizeof own_host - 1) == 0)
        host = names_clean(&labeller->names, own_host, strlen(own_host));
    add(labels, "__name__", labeller->kind);
    add(labels, "__delta__", "false");
    add(labels, SERVICE_LABEL, keep_cut(labeller, service && *service ? service : "unknown"));
    add(labels, HOST_LABEL, keep_cut(labeller, host ? host : ""));
}

/* False if it had to do with fewer. */
static bool choose_request_labels(struct push_labeller *labeller, struct pprof_labels *labels,
                                  uint32_t thread)
{
    const struct profile *profile = labeller->profile;
    const struct process *process =
        &profile->processes.items[profile->threads.items[thread].process];
    const char *service = context_find(profile, process->context, STORE_SERVICE_KEY);
    add_origin(labeller, labels, service ? service : process->name,
               context_find(profile, process->context, HOST_LABEL));
    size_t origin_count = labels->list.count;
    bool is_whole = add_context(labeller, labels, &(struct pprof_labels){.list = {0}},
                                process->context, context_of_thread(profile, thread));
    if (labels->list.count > origin_count) {
        if (admit(labeller->budget, hash_labels(labels), TAGS_PERCENT))
            return is_whole;
        labels->list.count = origin_count;
        is_whole = false;
    }
    if (admit(labeller->budget, hash_labels(labels), SERVICES_PERCENT))
        return is_whole;
    labels->list.count = 0;
    add_origin(labeller, labels, "other", NULL);
    return false;
}

struct push_labelling push_labeller_label(struct push_labeller *labeller, uint32_t thread)
{
    const struct profile *profile = labeller->profile;
    uint32_t context = context_of_thread(profile, thread);
    struct pprof_labels request = {0};
    struct pprof_labels sample = {0};
    bool is_whole = choose_request_labels(labeller, &request, thread) &&
                    add_context(labeller, &sample, &request, context, context);
    if (sample.list.count &&
        !admit(labeller->budget, hash_labels(&request) + hash_labels(&sample), SPANS_PERCENT)) {
        sample.list.count = 0;
        is_whole = false;
    }
    struct push_labelling labelling = {.has_lost_labels = !is_whole};
    labelling.request = number_set(labeller, &request);
    labelling.sample = number_set(labeller, &sample);
    add(&sample, CONTEXT_TRACE_KEY, context_find(profile, context, CONTEXT_TRACE_KEY));
    add(&sample, CONTEXT_SPAN_KEY, context_find(profile, context, CONTEXT_SPAN_KEY));
    labelling.traced = number_set(labeller, &sample);
    array_free(&request.list);
    array_free(&sample.list);
    return labelling;
}

void push_labeller_free(struct push_labeller *labeller)
{
    for (size_t i = 0; i < labeller->sets.count; i++)
        array_free(&labeller->sets.items[i].list);
    array_free(&labeller->sets);
    map_free(&labeller->set_index);
    names_free(&labeller->names);
}
