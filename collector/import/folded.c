/* Folded stacks: on each line, names from the root joined by semicolons, a blank, and a weight. */
#include <ctype.h>
#include <string.h>

#include "import/readers.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define DIGITS "0123456789"

enum { LINES_TO_RECOGNISE = 20 };

/* One frame of the line before, which usually starts as this one does. */
struct step {
    const char *name; /* Within the file's text. */
    size_t length;
    uint32_t stack;
};

struct known_name {
    uint32_t offset; /* In `spellings`. */
    uint32_t length;
    uint32_t location;
};

struct folded {
    struct importer *importer;
    const char *start;
    ARRAY(struct step) steps;
    ARRAY(struct known_name) names;
    struct map name_index;
    struct text spellings;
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

/* Cleaning and interning a name costs far more than finding its bytes again. */
static uint32_t location_of(struct folded *folded, const char *name, size_t length)
{
    uint64_t hash = hash_bytes(name, length);
    for (uint32_t collisions = 0;; collisions++) {
        uint32_t *index = map_at(&folded->name_index, hash, collisions);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)folded->names.count;
            struct known_name known = {(uint32_t)folded->spellings.length, (uint32_t)length, 0};
            text_add_bytes(&folded->spellings, name, length);
            struct text copy = {0};
            text_add_bytes(&copy, name, length);
            struct source_frame frame = {.name = string_trim(copy.bytes)};
            known.location = importer_location(folded->importer, &frame, 1);
            text_free(&copy);
            array_push(&folded->names, known);
        }
        const struct known_name *known = &folded->names.items[*index];
        if (known->length == length &&
            memcmp(folded->spellings.bytes + known->offset, name, length) == 0)
            return known->location;
    }
}

static uint32_t read_stack(struct folded *folded, const char *name)
{
    uint32_t stack = 0;
    for (size_t depth = 0; *name && !folded->importer->failed; depth++) {
        size_t length = (size_t)(strchrnul(name, ';') - name);
        const struct step *step = depth < folded->steps.count ? &folded->steps.items[depth] : NULL;
        if (step && step->length == length && memcmp(step->name, name, length) == 0) {
            stack = step->stack;
        } else {
            stack = importer_stack(folded->importer, stack, location_of(folded, name, length));
            folded->steps.count = depth;
            array_push(&folded->steps, (struct step){name, length, stack});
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
    struct folded folded = {.importer = importer, .start = file->text.bytes};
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
    array_free(&folded.names);
    map_free(&folded.name_index);
    text_free(&folded.spellings);
    return !importer->failed;
}
