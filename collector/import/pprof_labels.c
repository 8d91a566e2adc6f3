#include "import/pprof_labels.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/strings.h"
#include "base/units.h"
#include "profile/context.h"

enum { LABEL_KEY = 1, LABEL_STRING = 2, LABEL_NUMBER = 3, LABEL_FIELDS };
enum { MAX_LABEL_BYTES = 1024 };

static const char *interned(struct profile *profile, const char *string, size_t most_bytes)
{
    return names_clean(&profile->code.names, string, strnlen(string, most_bytes));
}

void pprof_labels_add(struct pprof_labels *labels, struct pprof_index *index, struct cursor message)
{
    struct profile *profile = index->importer->profile;
    uint64_t values[LABEL_FIELDS];
    pprof_index_gather(index, message, values, LABEL_FIELDS);
    const char *key = pprof_index_string(index, values[LABEL_KEY]);
    const char *string = pprof_index_string(index, values[LABEL_STRING]);
    char digits[QUANTITY_MAX_BYTES] = "";
    if (!*string && values[LABEL_NUMBER])
        snprintf(digits, sizeof digits, "%" PRId64, (int64_t)values[LABEL_NUMBER]);
    const char *value = interned(profile, *string ? string : digits, MAX_LABEL_BYTES);
    if (strcmp(key, "pid") == 0)
        labels->pid = (uint32_t)strtoul(value, NULL, DECIMAL);
    else if (strcmp(key, "tid") == 0 || strcmp(key, "thread_id") == 0)
        labels->tid = (uint32_t)strtoul(value, NULL, DECIMAL);
    else if (strcmp(key, "thread") == 0 || strcmp(key, "thread_name") == 0)
        labels->thread = string;
    else if (strcmp(key, "process") == 0)
        labels->process = string;
    else if (strcmp(key, "span_path") == 0)
        labels->span_path = value;
    else if (*key && *value)
        array_push(&labels->tags,
                   (struct pprof_tag){interned(profile, key, MAX_LABEL_BYTES), value});
}

/* The path joins the names of the spans with semicolons, and ends with the innermost. */
static uint32_t enter_spans(struct profile *profile, uint32_t context, const char *path,
                            const char *innermost)
{
    const char *no_key = code_name(&profile->code, "");
    size_t outer_bytes =
        path && string_ends_with(path, innermost) ? strlen(path) - strlen(innermost) : 0;
    for (size_t at = 0; at < outer_bytes;) {
        size_t length = strcspn(path + at, ";");
        context = context_add(profile, context, no_key, interned(profile, path + at, length));
        at += length + 1;
    }
    return context_add(profile, context, no_key, innermost);
}

static uint32_t take_context(struct pprof_labels *labels, struct profile *profile)
{
    uint32_t context = 0;
    while (labels->tags.count) {
        struct pprof_tag tag = labels->tags.items[--labels->tags.count];
        context = strcmp(tag.key, "span") == 0
                      ? enter_spans(profile, context, labels->span_path, tag.value)
                      : context_add(profile, context, tag.key, tag.value);
    }
    return context;
}

static uint32_t real_thread(const struct pprof_labels *labels, struct importer *importer)
{
    struct profile *profile = importer->profile;
    uint32_t thread =
        importer_thread(importer, labels->pid, labels->tid, labels->thread ? labels->thread : "");
    struct process *process = &profile->processes.items[profile->threads.items[thread].process];
    if (thread && labels->process && *labels->process)
        process->name = process->command =
            interned(profile, labels->process, IMPORT_THREAD_NAME_BYTES);
    return thread;
}

uint32_t pprof_labels_take_thread(struct pprof_labels *labels, struct importer *importer)
{
    struct profile *profile = importer->profile;
    uint64_t drops_before = profile->losses.drops[WIRE_DROP_LABELS];
    uint32_t context = take_context(labels, profile);
    bool has_thread = context || labels->pid || labels->tid || labels->thread;
    uint32_t thread = has_thread ? real_thread(labels, importer) : 0;
    thread = thread ? context_role(profile, thread, context) : 0;
    if (profile->losses.drops[WIRE_DROP_LABELS] != drops_before)
        importer_note(importer, "labels-left-out",
                      "has more distinct labels than a profile keeps, so some samples lack theirs.",
                      "Drop those that you do not need, with `go tool pprof -proto -taghide=KEY`.");
    *labels = (struct pprof_labels){.tags = labels->tags};
    return thread;
}

void pprof_labels_free(struct pprof_labels *labels)
{
    array_free(&labels->tags);
}
