#include "analysis/groups.h"

#include <string.h>

#include "analysis/group_origins.h"
#include "analysis/remake.h"
#include "analysis/select.h"
#include "base/memory.h"
#include "base/suggest.h"

struct grouper {
    struct profile *profile;
    const struct query *query;
    struct map locations; /* By name. */
    struct map copies;    /* From a root and a stack, to the stack under that root. */
    struct map origins;   /* From a stack, to the root that names its origin. */
    struct map grouped;
    ARRAY(uint32_t) uncopied;
};

bool groups_check(const struct profile *profile, const struct query *query, struct error *error)
{
    if (!query->group_label || !*query->group_label)
        return true;
    static const char *const built_in[] = {"process", "thread", "span",
                                           "binary",  "file",   "package"};
    ARRAY(const char *) keys = {0};
    struct map seen = {0};
    for (size_t i = 0; i < LENGTH_OF(built_in); i++)
        array_push(&keys, built_in[i]);
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const char *key = profile->contexts.items[i].key;
        uint32_t *known = map_at(&seen, (uintptr_t)key, 0);
        if (*key && *known == MAP_ABSENT)
            array_push(&keys, key);
        *known = 0;
    }
    size_t chosen;
    bool is_known =
        suggest_choose("grouping", query->group_label, keys.items, keys.count, &chosen, error);
    map_free(&seen);
    array_free(&keys);
    return is_known;
}

static uint32_t add_root(struct grouper *grouper, uint32_t outer, const char *name)
{
    struct code *code = &grouper->profile->code;
    name = code_name(code, name);
    uint32_t *location = map_at(&grouper->locations, (uintptr_t)name, 0);
    if (*location == MAP_ABSENT) {
        struct function group = {.name = name, .file = code_name(code, ""), .kind = FUNCTION_GROUP};
        array_push(&code->functions, group);
        *location = remake_location(
            code, &(struct frame){group.file, 0, (uint32_t)code->functions.count - 1}, 1);
    }
    return code_stack(code, outer, *location);
}

static uint32_t span_roots(struct grouper *grouper, uint32_t index)
{
    const struct context *context = &grouper->profile->contexts.items[index];
    uint32_t outer = context->has_span ? span_roots(grouper, context->parent) : 0;
    return context_is_span(context) ? add_root(grouper, outer, context->value) : outer;
}

static uint32_t origin_root(struct grouper *grouper, uint32_t stack)
{
    const struct query *query = grouper->query;
    uint32_t root = map_get(&grouper->origins, stack, 0);
    if (root != MAP_ABSENT)
        return root;
    char *name =
        group_origin_name(&grouper->profile->code, stack, query->group_origin, query->is_reversed);
    root = *map_at(&grouper->origins, stack, 0) = add_root(grouper, 0, name);
    free(name);
    return root;
}

static uint32_t root_of(struct grouper *grouper, const struct selected *entry)
{
    const struct profile *profile = grouper->profile;
    const char *key = grouper->query->group_label;
    if (!key)
        return origin_root(grouper, entry->stack);
    uint32_t context = context_of_thread(profile, entry->thread);
    const char *value = context_find(profile, context, key);
    if (value && !*key)
        return span_roots(grouper, context);
    char *name = value ? memory_format("%s=%s", key, value)
                       : memory_format("[no %s]", query_group_key(grouper->query));
    uint32_t root = add_root(grouper, 0, name);
    free(name);
    return root;
}

static uint32_t copy_under(struct grouper *grouper, uint32_t root, uint32_t stack)
{
    struct code *code = &grouper->profile->code;
    for (; stack && map_get(&grouper->copies, root, stack) == MAP_ABSENT;
         stack = code->stacks.items[stack].parent)
        array_push(&grouper->uncopied, stack);
    uint32_t copy = stack ? map_get(&grouper->copies, root, stack) : root;
    while (grouper->uncopied.count) {
        stack = grouper->uncopied.items[--grouper->uncopied.count];
        copy = code_stack(code, copy, code->stacks.items[stack].location);
        *map_at(&grouper->copies, root, stack) = copy;
    }
    return copy;
}

void groups_apply(struct profile *profile, const struct query *query,
                  const struct groundwork *groundwork, bool all_types)
{
    struct grouper grouper = {.profile = profile, .query = query};
    struct query each = *query;
    for (each.type = 0; each.type < TYPE_COUNT; each.type++) {
        if (!all_types && each.type != query->type)
            continue;
        struct selection *selection = selection_new_from(profile, &each, groundwork);
        for (size_t i = 0; i < selection->entries.count; i++) {
            const struct selected *entry = &selection->entries.items[i];
            uint32_t copy = copy_under(&grouper, root_of(&grouper, entry), entry->stack);
            *map_at(&grouper.grouped, entry->thread, entry->stack) = copy;
        }
        selection_free(selection);
    }
    profile->shown.groups = grouper.grouped;
    array_free(&grouper.uncopied);
    map_free(&grouper.copies);
    map_free(&grouper.origins);
    map_free(&grouper.locations);
}
