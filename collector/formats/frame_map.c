#include "formats/frame_map.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/remake.h"
#include "analysis/select.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text_file.h"
#include "formats/folded.h"

enum { MAX_CANDIDATES = 256 };

/* Lines are numbered from 1. */
struct line {
    const char *names;
    int64_t weight;
    enum type_id type; /* The first that has it, which gives its weight. */
    uint32_t next_of_weight;
    uint32_t new_stack; /* 0 if it came back as it was. */
    bool came_back;
};

struct frame_map {
    struct profile *profile;
    ARRAY(struct line) lines;
    ARRAY(uint32_t) lines_by_stack;
    struct names texts;
    struct map lines_by_names;
    struct map first_by_weight;
    struct map functions_by_name; /* As the filter saw it. */
    struct map locations_by_name;
    struct text input;
};

static const char *intern(struct frame_map *map, const char *text)
{
    return names_raw(&map->texts, text, strlen(text));
}

static uint32_t line_of_stack(struct frame_map *map, uint32_t stack, enum type_id type)
{
    const struct code *code = &map->profile->code;
    struct indices frames = {0};
    struct text names = {0};
    remake_list_frames(code, stack, &frames);
    for (size_t i = 0; i < frames.list.count; i++) {
        uint32_t function = code->frames.items[frames.list.items[i]].function;
        text_add(&names, i ? ";" : "");
        size_t start = names.length;
        folded_add_name(&names, code->functions.items[function].name);
        *map_at(&map->functions_by_name, (uintptr_t)intern(map, names.bytes + start), 0) = function;
    }
    const char *interned = intern(map, text_string(&names));
    uint32_t *line = map_at(&map->lines_by_names, (uintptr_t)interned, 0);
    if (*line == MAP_ABSENT) {
        *line = (uint32_t)map->lines.count;
        array_push(&map->lines, (struct line){.names = interned, .type = type});
    }
    text_free(&names);
    array_free(&frames.list);
    return *line;
}

static void add_type(struct frame_map *map, struct query query, enum type_id type)
{
    query.type = type;
    struct selection *selection = selection_new(map->profile, &query);
    for (size_t i = 0; i < selection->entries.count; i++) {
        const struct selected *entry = &selection->entries.items[i];
        uint32_t *line = &map->lines_by_stack.items[entry->stack];
        *line = *line ? *line : line_of_stack(map, entry->stack, type);
        if (map->lines.items[*line].type == type)
            map->lines.items[*line].weight += entry->cost.weight;
    }
    selection_free(selection);
}

struct frame_map *frame_map_new(struct profile *profile, const struct query *query, bool all_types)
{
    struct frame_map *map = memory_zeroed(1, sizeof *map);
    map->profile = profile;
    array_extend(&map->lines, 1);
    array_extend(&map->lines_by_stack, profile->code.stacks.count);
    add_type(map, *query, query->type);
    for (enum type_id type = 0; all_types && type < TYPE_COUNT; type++) {
        if (type != query->type)
            add_type(map, *query, type);
    }
    for (size_t i = 1; i < map->lines.count; i++)
        text_format(&map->input, "%s %" PRId64 "\n", map->lines.items[i].names,
                    map->lines.items[i].weight);
    for (size_t i = map->lines.count; i-- > 1;) {
        uint32_t *first = map_at(&map->first_by_weight, (uint64_t)map->lines.items[i].weight, 0);
        map->lines.items[i].next_of_weight = *first == MAP_ABSENT ? 0 : *first;
        *first = (uint32_t)i;
    }
    return map;
}

void frame_map_free(struct frame_map *map)
{
    if (!map)
        return;
    array_free(&map->lines);
    array_free(&map->lines_by_stack);
    names_free(&map->texts);
    map_free(&map->lines_by_names);
    map_free(&map->first_by_weight);
    map_free(&map->functions_by_name);
    map_free(&map->locations_by_name);
    text_free(&map->input);
    free(map);
}

const struct text *frame_map_input(const struct frame_map *map)
{
    return &map->input;
}

static uint32_t location_named(struct frame_map *map, const char *name)
{
    struct code *code = &map->profile->code;
    uintptr_t key = (uintptr_t)intern(map, name);
    uint32_t *location = map_at(&map->locations_by_name, key, 0);
    if (*location != MAP_ABSENT)
        return *location;
    uint32_t function = map_get(&map->functions_by_name, key, 0);
    if (function == MAP_ABSENT)
        function = code_function(code, (struct function){.name = name});
    *location = remake_location(code, &(struct frame){code_name(code, ""), 0, function}, 1);
    return *location;
}

static uint32_t stack_named(struct frame_map *map, char *names)
{
    struct code *code = &map->profile->code;
    uint32_t stack = 0;
    while (names) {
        const char *name = strsep(&names, ";");
        if (*name)
            stack = code_stack(code, stack, location_named(map, name));
    }
    return stack ? stack : code_labelled_stack(code, 0, LABEL_HIDDEN);
}

/* A line that the filter wrote. */
struct rewrite {
    char *names;
    int64_t weight;
    size_t line_number;
};

struct rewrites {
    ARRAY(struct rewrite) list;
};

static bool refuse(size_t line_number, const char *cause, struct error *error)
{
    error_set(error, "--map-frames: line %zu of the filter's output %s", line_number, cause);
    return error_advise(error, "A filter may rewrite frames and drop lines. It must leave each "
                               "line's weight at its end, as it was.");
}

/* How many bytes the two have in common at their starts and at their ends. */
static size_t likeness(const char *first, const char *second)
{
    size_t lengths[] = {strlen(first), strlen(second)};
    size_t shorter = lengths[lengths[1] < lengths[0]];
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && first[head] == second[head])
        head++;
    while (head + tail < shorter && first[lengths[0] - tail - 1] == second[lengths[1] - tail - 1])
        tail++;
    return head + tail;
}

static void take(struct frame_map *map, uint32_t index, struct rewrite rewrite)
{
    map->lines.items[index].came_back = true;
    if (strcmp(rewrite.names, map->lines.items[index].names) != 0)
        map->lines.items[index].new_stack = stack_named(map, rewrite.names);
}

static bool take_likeliest(struct frame_map *map, struct rewrite rewrite, struct error *error)
{
    uint32_t *first = map_at(&map->first_by_weight, (uint64_t)rewrite.weight, 0);
    *first = *first == MAP_ABSENT ? 0 : *first;
    while (*first && map->lines.items[*first].came_back)
        *first = map->lines.items[*first].next_of_weight;
    if (!*first)
        return refuse(rewrite.line_number, "has a weight that no line of its input had left",
                      error);
    uint32_t best = *first;
    size_t best_likeness = 0;
    uint32_t index = *first;
    for (int i = 0; index && i < MAX_CANDIDATES;
         i++, index = map->lines.items[index].next_of_weight) {
        const struct line *line = &map->lines.items[index];
        size_t shared = line->came_back ? 0 : likeness(line->names, rewrite.names);
        if (shared > best_likeness) {
            best = index;
            best_likeness = shared;
        }
    }
    take(map, best, rewrite);
    return true;
}

static bool take_unchanged(struct frame_map *map, struct rewrite rewrite)
{
    uint32_t index = map_get(&map->lines_by_names, (uintptr_t)intern(map, rewrite.names), 0);
    struct line *line = index == MAP_ABSENT ? NULL : &map->lines.items[index];
    if (!line || line->came_back || line->weight != rewrite.weight)
        return false;
    return line->came_back = true;
}

static void show_results(struct frame_map *map)
{
    uint32_t *moves = map->lines_by_stack.items;
    for (uint32_t stack = 0; stack < map->lines_by_stack.count; stack++) {
        const struct line *line = &map->lines.items[moves[stack]];
        uint32_t result = line->new_stack ? line->new_stack : stack;
        moves[stack] = line->came_back || !moves[stack] ? result : STACK_DROPPED;
    }
    remake_show(map->profile, moves, map->lines_by_stack.count);
}

static bool parse_output(char *rest, struct rewrites *rewrites, struct error *error)
{
    for (size_t number = 1; rest; number++) {
        char *names = strsep(&rest, "\n");
        names[strcspn(names, "\r")] = '\0';
        if (!*(names = string_trim(names)))
            continue;
        char *space = strrchr(names, ' ');
        char *digits = space ? space + 1 : names;
        if (!has_only_digits(digits))
            return refuse(number, "does not end in a whole number", error);
        array_push(&rewrites->list,
                   (struct rewrite){names, strtoll(digits, NULL, DECIMAL), number});
        *(space ? space : names) = '\0';
    }
    return true;
}

static bool take_all(struct frame_map *map, const struct rewrite *rewrites, size_t count,
                     struct error *error)
{
    bool is_line_for_line = count + 1 == map->lines.count;
    for (size_t i = 0; is_line_for_line && i < count; i++)
        is_line_for_line = rewrites[i].weight == map->lines.items[i + 1].weight;
    bool *is_taken = memory_zeroed(count, sizeof *is_taken);
    for (uint32_t i = 0; i < count; i++) {
        if (is_line_for_line)
            take(map, i + 1, rewrites[i]);
        is_taken[i] = is_line_for_line || take_unchanged(map, rewrites[i]);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = is_taken[i] || take_likeliest(map, rewrites[i], error);
    free(is_taken);
    return ok;
}

bool frame_map_apply(struct frame_map *map, struct text *output, struct error *error)
{
    struct rewrites rewrites = {0};
    bool ok = parse_output(output->bytes, &rewrites, error) &&
              take_all(map, rewrites.list.items, rewrites.list.count, error);
    array_free(&rewrites.list);
    if (ok)
        show_results(map);
    return ok;
}
