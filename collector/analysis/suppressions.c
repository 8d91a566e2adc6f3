#include "analysis/suppressions.h"

#include <string.h>

#include "base/memory.h"
#include "base/text_file.h"

enum { MAX_QUOTED_CHARACTERS = 60 };

struct suppressions {
    ARRAY(char *) patterns;
};

struct suppressions *suppressions_new(void)
{
    return memory_zeroed(1, sizeof(struct suppressions));
}

static void keep_first(struct suppressions *suppressions, size_t count)
{
    while (suppressions->patterns.count > count)
        free(suppressions->patterns.items[--suppressions->patterns.count]);
}

void suppressions_free(struct suppressions *suppressions)
{
    if (!suppressions)
        return;
    keep_first(suppressions, 0);
    array_free(&suppressions->patterns);
    free(suppressions);
}

/* Gives what to do about a line that is not a pattern, or NULL. */
static const char *add_line(struct suppressions *suppressions, char *line)
{
    if (!*line || *line == '#')
        return NULL;
    if (*line == '{')
        return "That is valgrind's form. Write leak:NAME for one function of each block.";
    char *colon = strchr(line, ':');
    if (colon)
        *colon = '\0';
    if (!colon || strcasecmp(string_trim(line), "leak") != 0)
        return "Write leak:PATTERN, with a function, file or library; or start a comment with #.";
    char *pattern = string_trim(colon + 1);
    /* A comment may follow, but a lambda's name has a # too. */
    char *mark = strchr(pattern, '#');
    while (mark && mark > pattern && mark[-1] != ' ' && mark[-1] != '\t')
        mark = strchr(mark + 1, '#');
    if (mark)
        *mark = '\0';
    pattern = string_trim(pattern);
    if (!*pattern)
        return "Put a function, file or library after leak:, or remove the line.";
    array_push(&suppressions->patterns, memory_copy_string(pattern));
    return NULL;
}

bool suppressions_add_file(struct suppressions *suppressions, const char *path, struct error *error)
{
    size_t earlier_count = suppressions->patterns.count;
    struct text_file file = {0};
    bool is_good = text_file_read(&file, path, SUPPRESSIONS_MAX_FILE_BYTES, error);
    for (char *line; is_good && (line = text_file_next_line(&file));) {
        struct text clean = {0};
        text_add_clean(&clean, line, strlen(line));
        const char *advice = add_line(suppressions, line);
        if (advice) {
            struct text quoted = {0};
            text_add_cut(&quoted, text_string(&clean), MAX_QUOTED_CHARACTERS);
            error_set(error, "%s:%zu: '%s' is not a suppression", path, file.line_number,
                      text_string(&quoted));
            is_good = error_advise(error, "%s", advice);
            text_free(&quoted);
            keep_first(suppressions, earlier_count);
        }
        text_free(&clean);
    }
    text_file_free(&file);
    return is_good;
}

/* Each part between stars is taken at its first place, which never needs undoing. */
static bool matches(const char *pattern, const char *text)
{
    const char *text_end = text + strlen(text);
    bool is_anchored = *pattern == '^';
    if (!*text)
        return false;
    for (pattern += is_anchored;; is_anchored = false) {
        size_t length = strcspn(pattern, "*");
        bool is_last = !pattern[length];
        if (is_last && length && pattern[length - 1] == '$') {
            length--;
            size_t left = (size_t)(text_end - text);
            return (is_anchored ? left == length : left >= length) &&
                   memcmp(text_end - length, pattern, length) == 0;
        }
        const char *found = memmem(text, (size_t)(text_end - text), pattern, length);
        if (!found || (is_anchored && found != text))
            return false;
        if (is_last)
            return true;
        text = found + length;
        pattern += length + 1;
    }
}

/* The text is interned, so `answers` can remember it by its address. */
static bool any_matches(const struct suppressions *suppressions, struct map *answers,
                        const char *text)
{
    uint32_t *answer = map_at(answers, (uintptr_t)text, 0);
    if (*answer == MAP_ABSENT) {
        *answer = false;
        for (size_t i = 0; i < suppressions->patterns.count && !*answer; i++)
            *answer = matches(suppressions->patterns.items[i], text);
    }
    return *answer;
}

/* A pattern that names a function covers its overloads, however many of them were seen. */
static bool matches_function(const struct suppressions *suppressions, struct map *answers,
                             const struct function *function)
{
    bool is_matched = any_matches(suppressions, answers, function->name);
    if (is_matched || !function->shows_variant)
        return is_matched;
    char *name = code_bare_name(function);
    for (size_t i = 0; i < suppressions->patterns.count && !is_matched; i++)
        is_matched = matches(suppressions->patterns.items[i], name);
    free(name);
    return is_matched;
}

static bool matches_location(const struct suppressions *suppressions, struct map *answers,
                             const struct code *code, const struct location *location)
{
    for (size_t i = 0; i < location->frame_count; i++) {
        const struct frame *frame = &code->frames.items[location->first_frame + i];
        if (matches_function(suppressions, answers, &code->functions.items[frame->function]) ||
            any_matches(suppressions, answers, frame->file))
            return true;
    }
    return any_matches(suppressions, answers, code->modules.items[location->module].path);
}

bool *suppressions_match_stacks(const struct suppressions *suppressions, const struct code *code)
{
    bool *is_matched = memory_zeroed(code->stacks.count, sizeof *is_matched);
    struct map answers = {0};
    for (size_t i = 1; suppressions && i < code->stacks.count; i++) {
        const struct stack *stack = &code->stacks.items[i];
        is_matched[i] =
            is_matched[stack->parent] ||
            matches_location(suppressions, &answers, code, &code->locations.items[stack->location]);
    }
    map_free(&answers);
    return is_matched;
}
