/* Folded stacks: on each line, names from the root joined by semicolons, a blank, and a weight. */
#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "import/readers.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum { LINES_TO_RECOGNISE = 20, RECENT_NAMES = 1 << 18 };

struct spelling {
    const char *name; /* Within the file's text. */
    uint32_t length;
    uint32_t index; /* Of its stack or its location. */
};

struct folded {
    struct importer *importer;
    const char *start;
    ARRAY(struct spelling) steps; /* The line before, which usually starts as this one does. */
    struct spelling *recent;      /* By hash. */
    struct text scratch;
    size_t line_count;
    size_t two_weight_count;
};

/* What follows the last blank; NULL if there is no blank. */
static char *last_word(const char *line, char *end)
{
    for (char *word = end; word > line; word--) {
        if (word[-1] == ' ' || word[-1] == '\t' ||
            (word - line > 1 && memcmp(word - 2, NO_BREAK_SPACE, 2) == 0))
            return word;
    }
    return NULL;
}

/* strtod alone would take "inf" and hexadecimal. */
static bool parse_weight(const char *word, double *weight)
{
    char *end = NULL;
    if (!word || word[strspn(word, DIGITS ".eE+-")])
        return false;
    *weight = strtod(word, &end);
    return end != word && !*end;
}

static bool ends_in_weight(char *line)
{
    return parse_weight(last_word(line, line + strlen(line)), &(double){0});
}

bool folded_recognise(struct text_file *head)
{
    char *line;
    for (size_t seen = 0; seen < LINES_TO_RECOGNISE && (line = text_file_next_line(head));) {
        if (!*line || *line == '#')
            continue;
        if (ends_in_weight(line) || (!seen && strchr(line, ';')))
            return true;
        seen++;
    }
    return false;
}

static bool is_spelled(const struct spelling *spelling, const char *name, size_t length)
{
    return spelling->name && spelling->length == length &&
           memcmp(spelling->name, name, length) == 0;
}

/* Cleaning and interning a name costs far more than finding its bytes again. */
static uint32_t location_of(struct folded *folded, const char *name, size_t length)
{
    struct spelling *recent = &folded->recent[hash_bytes(name, length) % RECENT_NAMES];
    if (is_spelled(recent, name, length))
        return recent->index;
    text_truncate(&folded->scratch, 0);
    text_add_bytes(&folded->scratch, name, length);
    struct source_frame frame = {.name = string_trim(folded->scratch.bytes)};
    uint32_t location = importer_location(folded->importer, &frame, 1);
    /* The names as they were interned lie closer together than they do in the file. */
    const struct code *code = &folded->importer->profile->code;
    const char *interned = code_function_at(code, &code->locations.items[location])->name;
    bool is_same = strlen(interned) == length && memcmp(interned, name, length) == 0;
    *recent = (struct spelling){is_same ? interned : name, (uint32_t)length, location};
    return location;
}

static uint32_t read_stack(struct folded *folded, const char *name)
{
    uint32_t stack = 0;
    for (size_t depth = 0; *name && !folded->importer->failed; depth++) {
        size_t length = (size_t)(strchrnul(name, ';') - name);
        if (depth < folded->steps.count && is_spelled(&folded->steps.items[depth], name, length)) {
            stack = folded->steps.items[depth].index;
        } else {
            stack = importer_stack(folded->importer, stack, location_of(folded, name, length));
            folded->steps.count = depth;
            array_push(&folded->steps, (struct spelling){name, (uint32_t)length, stack});
        }
        name += length + (name[length] == ';');
    }
    return stack;
}

static void pass_comment(struct importer *importer, char *line)
{
    if (line[1] && !isspace((unsigned char)line[1]) && ends_in_weight(line))
        importer_note(importer, "comment-lines",
                      "has lines that start with # and look like stacks. They are left out as "
                      "comments.",
                      "To count them, put a root frame before the #.");
}

static bool read_line(struct folded *folded, char *line)
{
    struct source_cost cost = {.type = TYPE_SAMPLES};
    char *word = last_word(line, line + strlen(line));
    /* Tools write a sample that has no stack as a blank and a weight, and the blank is trimmed. */
    if (!word && line > folded->start && line[-1] == ' ' && parse_weight(line, &cost.amount))
        return importer_add(folded->importer, cost);
    if (!word)
        return importer_fail(folded->importer, "expected a stack, a space and a weight: '%.60s'",
                             line);
    if (!parse_weight(word, &cost.amount))
        return importer_fail(folded->importer,
                             "'%.60s' is not a weight, which is a number such as 1200 or 1.5",
                             word);
    word[word[-1] == ' ' || word[-1] == '\t' ? -1 : -2] = '\0';
    line = string_trim(line);
    if (folded->two_weight_count == folded->line_count++)
        folded->two_weight_count += ends_in_weight(line);
    cost.stack = read_stack(folded, line);
    return importer_add(folded->importer, cost);
}

bool folded_read(struct importer *importer, struct text_file *file)
{
    struct folded folded = {.importer = importer,
                            .start = file->text.bytes,
                            .recent = memory_zeroed(RECENT_NAMES, sizeof *folded.recent)};
    importer->place_noun = "line";
    for (char *line; !importer->failed && (line = text_file_next_line(file));) {
        importer->place = file->line_number;
        if (*line == '#')
            pass_comment(importer, line);
        else if (*line)
            read_line(&folded, line);
    }
    if (folded.line_count > 1 && folded.two_weight_count == folded.line_count)
        importer_note(importer, "two-weights",
                      "has two numbers on every line. The first is read as part of a name.",
                      "If it is a differential file, give its two sides to `prof diff`.");
    array_free(&folded.steps);
    free(folded.recent);
    text_free(&folded.scratch);
    return !importer->failed;
}
