#include "store/labels.h"

#include "base/memory.h"

#include <string.h>

const char *labels_service(const struct profile *profile, uint32_t process)
{
    const struct process *owner = &profile->processes.items[process];
    const char *tag = context_find(profile, owner->context, STORE_SERVICE_KEY);
    if (tag && *tag)
        return tag;
    return *owner->name ? owner->name : LABEL_UNKNOWN;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void labels_of_process(struct text *labels, const struct profile *profile, uint32_t process)
{
    ARRAY(char *) lines = {0};
    array_push(&lines, memory_format(STORE_SERVICE_KEY "=%s\n", labels_service(profile, process)));
    uint32_t innermost = profile->processes.items[process].context;
    for (uint32_t i = innermost; i; i = profile->contexts.items[i].parent) {
        const struct context *tag = &profile->contexts.items[i];
        if (*tag->value && strcmp(tag->key, STORE_SERVICE_KEY) != 0 &&
            context_find(profile, innermost, tag->key) == tag->value)
            array_push(&lines, memory_format("%s=%s\n", tag->key, tag->value));
    }
    array_sort(&lines, compare_strings);
    text_truncate(labels, 0);
    for (size_t i = 0; i < lines.count; i++) {
        text_add(labels, lines.items[i]);
        free(lines.items[i]);
    }
    array_free(&lines);
}

struct bytes labels_value(const char *labels, const char *key)
{
    size_t length = strlen(key);
    for (const char *end; (end = strchr(labels, '\n')); labels = end + 1) {
        if (labels + length < end && labels[length] == '=' && memcmp(labels, key, length) == 0)
            return (struct bytes){labels + length + 1, (size_t)(end - labels) - length - 1};
    }
    return (struct bytes){"", 0};
}

bool labels_match(const char *labels, const struct store_selection *selection)
{
    for (size_t i = 0; selection && i < selection->matcher_count; i++) {
        const struct store_matcher *matcher = &selection->matchers[i];
        struct bytes value = labels_value(labels, matcher->key);
        if (value.length != strlen(matcher->value) ||
            memcmp(value.start, matcher->value, value.length) != 0)
            return false;
    }
    return true;
}
