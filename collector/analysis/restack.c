#include "analysis/restack.h"

#include <string.h>

#include "analysis/idle.h"
#include "analysis/pattern.h"
#include "analysis/remake.h"
#include "analysis/select.h"
#include "base/memory.h"
#include "base/strings.h"
#include "profile/generated.h"
#include "profile/package.h"

static void drop_idle_threads(struct profile *profile, struct query query)
{
    query.type = TYPE_WALL;
    struct selection *wall = selection_new(profile, &query);
    profile->shown.drops_thread = idle_threads(profile, wall);
    selection_free(wall);
}

/* Sets the flag of each function whose name matches. */
static bool mark_functions(const struct code *code, const char *source, bool *marked,
                           struct error *error)
{
    struct pattern *pattern = pattern_new(source, strlen(source), error);
    for (size_t i = 1; pattern && i < code->functions.count; i++)
        marked[i] |= pattern_matches(pattern, code->functions.items[i].name);
    bool ok = pattern && pattern_check(pattern, error);
    pattern_free(pattern);
    return ok;
}

/* Drops the stacks that hold a match, or else those that hold none. */
static bool drop_stacks(struct profile *profile, const char *source, bool drops_matches,
                        struct error *error)
{
    const struct code *code = &profile->code;
    bool *marked = memory_zeroed(code->functions.count, sizeof *marked);
    uint32_t *moves = memory_zeroed(code->stacks.count, sizeof *moves);
    bool ok = mark_functions(code, source, marked, error);
    moves[0] = drops_matches ? 0 : STACK_DROPPED;
    for (uint32_t i = 1; i < code->stacks.count; i++) {
        const struct location *location = code_innermost(code, i);
        bool holds = (moves[code->stacks.items[i].parent] == STACK_DROPPED) == drops_matches;
        for (uint32_t frame = 0; frame < location->frame_count; frame++)
            holds |= marked[code->frames.items[location->first_frame + frame].function];
        moves[i] = holds == drops_matches ? STACK_DROPPED : i;
    }
    remake_show(profile, moves, code->stacks.count);
    free(moves);
    free(marked);
    return ok;
}

static bool is_hidden_by_preset(const struct code *code, const struct function *function,
                                const bool *presets)
{
    if (function->kind == FUNCTION_LABEL)
        return presets[PRESET_APP] && string_starts_with(function->name, "[wait");
    if (presets[PRESET_SCRIPT] && function->language == LANGUAGE_NATIVE)
        return true;
    const char *binary = code->modules.items[function->module].name;
    bool is_shared = string_ends_with(binary, ".so") || strstr(binary, ".so.");
    if (presets[PRESET_APP] && (is_shared || package_holds(code, function)))
        return true;
    return function->is_system && (presets[PRESET_APP] || presets[PRESET_NO_STDLIB]);
}

static bool rename_all(struct code *code, const char *rule, const char **names, struct error *error)
{
    const char *arrow = strstr(rule, RENAME_ARROW);
    const char *replacement = code_name(code, arrow + strlen(RENAME_ARROW));
    struct pattern *pattern = pattern_new(rule, (size_t)(arrow - rule), error);
    struct text name = {0};
    for (size_t i = 1; pattern && i < code->functions.count; i++) {
        text_truncate(&name, 0);
        text_add(&name, names[i]);
        pattern_replace(pattern, &name, replacement);
        names[i] = code_name(code, text_string(&name));
    }
    bool ok = pattern && pattern_check(pattern, error);
    text_free(&name);
    pattern_free(pattern);
    return ok;
}

/* By function, the one that it is shown as, or 0. A new name is one function with all others of
 * that name, and has a place only if they all share it. The caller frees the result. */
static uint32_t *merge_names(struct code *code, const char **names, const bool *is_hidden)
{
    size_t count = code->functions.count;
    uint32_t *shown_as = memory_zeroed(count, sizeof *shown_as);
    struct map merged = {0};
    for (uint32_t i = 1; i < count; i++) {
        struct function function = code->functions.items[i];
        if (names[i] == function.name || is_hidden[i])
            continue;
        uint32_t *index = map_at(&merged, (uintptr_t)names[i], 0);
        if (*index != MAP_ABSENT)
            continue;
        *index = (uint32_t)code->functions.count;
        function.name = names[i];
        array_push(&code->functions, function);
    }
    for (uint32_t i = 1; i < count; i++) {
        if (is_hidden[i] || !*names[i])
            continue;
        uint32_t index = map_get(&merged, (uintptr_t)names[i], 0);
        shown_as[i] = index == MAP_ABSENT ? i : index;
        struct function *shown = &code->functions.items[shown_as[i]];
        const struct function *own = &code->functions.items[i];
        if (shown->file != own->file || shown->line != own->line) {
            shown->file = code->functions.items[0].file;
            shown->line = 0;
        }
        shown->module = shown->module == own->module ? own->module : 0;
        shown->is_system &= own->is_system;
    }
    map_free(&merged);
    return shown_as;
}

static bool rewrite_frames(struct profile *profile, const struct query *query, struct error *error)
{
    struct code *code = &profile->code;
    bool *is_hidden = memory_zeroed(code->functions.count, sizeof *is_hidden);
    const char **names = memory_zeroed(code->functions.count, sizeof *names);
    for (size_t i = 1; i < code->functions.count; i++) {
        is_hidden[i] = is_hidden_by_preset(code, &code->functions.items[i], query->presets);
        names[i] = code->functions.items[i].name;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < query->hide.count; i++)
        ok = mark_functions(code, query->hide.values[i], is_hidden, error);
    for (size_t i = 0; ok && i < query->rename.count; i++)
        ok = rename_all(code, query->rename.values[i], names, error);

    uint32_t *shown_as = merge_names(code, names, is_hidden);
    uint32_t *by_frame = memory_zeroed(code->frames.count, sizeof *by_frame);
    for (size_t i = 1; i < code->frames.count; i++)
        by_frame[i] = shown_as[code->frames.items[i].function];
    remake_frames(profile, by_frame, query->presets[PRESET_FOLD_RECURSION]);
    free(by_frame);
    free(shown_as);
    free(names);
    free(is_hidden);
    return ok;
}

bool restack_apply(struct profile *profile, const struct query *query, struct error *error)
{
    if (query->splits_tiers)
        generated_split_tiers(&profile->code);
    if (!query_restacks(query))
        return true;
    if (query->presets[PRESET_NO_IDLE])
        drop_idle_threads(profile, *query);
    bool ok = true;
    for (size_t i = 0; ok && i < query->focus.count; i++)
        ok = drop_stacks(profile, query->focus.values[i], false, error);
    for (size_t i = 0; ok && i < query->ignore.count; i++)
        ok = drop_stacks(profile, query->ignore.values[i], true, error);
    return ok && rewrite_frames(profile, query, error);
}
