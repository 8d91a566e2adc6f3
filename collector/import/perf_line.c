#include "import/perf_line.h"

#include <string.h>

#include "base/numbers.h"
#include "base/strings.h"
#include "base/text_file.h"

#define BLANKS " \t"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define INLINED " (inlined)"
#define DELETED " (deleted)"

static size_t word_length(const char *word)
{
    return strcspn(word, BLANKS);
}

static char *next_word(char *word)
{
    word += word_length(word);
    return word + strspn(word, BLANKS);
}

static bool is_made_of(const char *word, const char *characters)
{
    return word_length(word) && strspn(word, characters) == word_length(word);
}

static bool is_time(const char *word)
{
    size_t whole = strspn(word, DIGITS);
    if (!whole || word[whole] != '.')
        return false;
    const char *end = word + whole + 1 + strspn(word + whole + 1, DIGITS);
    return *end == ':' && word_length(end) == 1;
}

static bool is_event(const char *word)
{
    return word_length(word) > 1 && word[word_length(word) - 1] == ':';
}

/* The end of the line if there is none. */
static char *find_word(char *word, bool (*is_wanted)(const char *word))
{
    while (*word && !is_wanted(word))
        word = next_word(word);
    return word;
}

bool perf_line_has_time(char *line)
{
    return strchr(line, ':') && *find_word(line, is_time);
}

/* Cuts off the last word if it is made of the characters, and gives it; otherwise NULL. */
static char *take_last(char *line, const char *characters)
{
    char *word = line + strlen(line);
    while (word > line && !strchr(BLANKS, word[-1]))
        word--;
    if (word == line || !is_made_of(word, characters) || !strpbrk(word, DIGITS))
        return NULL;
    word[-1] = '\0';
    string_trim(line);
    return word;
}

static uint32_t id_from(const char *word)
{
    return *word == '-' ? 0 : (uint32_t)strtoul(word, NULL, DECIMAL);
}

/* With no time between them, an id and a period are told apart by their order. */
static void read_start(char *line, struct perf_header *header)
{
    char *number = header->has_time ? NULL : take_last(line, DIGITS);
    if (string_ends_with(line, "]"))
        take_last(line, DIGITS "[]-");
    char *ids = take_last(line, DIGITS "/-");
    if (ids && number) {
        header->has_period = true;
        header->period = strtod(number, NULL);
    }
    ids = ids ? ids : number;
    const char *slash = ids ? strchr(ids, '/') : NULL;
    header->pid = slash ? id_from(ids) : 0;
    header->tid = ids ? id_from(slash ? slash + 1 : ids) : 0;
    header->command = line;
}

struct perf_header perf_line_header(char *line)
{
    struct perf_header header = {.event = "", .has_time = perf_line_has_time(line)};
    char *anchor = find_word(line, header.has_time ? is_time : is_event);
    char *word = anchor;
    if (header.has_time) {
        header.time_us = strtod(word, NULL) * SECOND_US;
        word = next_word(word);
        header.has_period =
            is_made_of(word, DIGITS) && (!*next_word(word) || is_event(next_word(word)));
    }
    if (header.has_period) {
        header.period = strtod(word, NULL);
        word = next_word(word);
    }
    if (is_event(word) || string_starts_with(word, "PERF_RECORD_")) {
        char *name = word;
        word = next_word(word);
        name[word_length(name) - 1] = '\0';
        header.event = name;
    }
    header.rest = word;
    if (anchor == line) {
        header.command = "";
        return header;
    }
    if (*anchor)
        anchor[-1] = '\0';
    read_start(string_trim(line), &header);
    return header;
}

/* A C++ name can end in brackets too, but no blank comes before them. */
static char *cut_module(char *symbol)
{
    if (!string_ends_with(symbol, ")"))
        return NULL;
    char *last = symbol + strlen(symbol) - 1;
    char *open = last;
    for (size_t depth = 1; depth && open > symbol;) {
        open--;
        depth += *open == ')';
        depth -= *open == '(';
    }
    if (*open != '(' || (open > symbol && !strchr(BLANKS, open[-1])))
        return NULL;
    *open = *last = '\0';
    string_cut_suffix(open + 1, DELETED);
    return open + 1;
}

bool perf_line_frame(char *line, struct perf_frame *frame)
{
    if (!is_made_of(line, HEX_DIGITS))
        return false;
    char *symbol = next_word(line);
    *frame = (struct perf_frame){.address = strtoull(line, NULL, HEXADECIMAL),
                                 .is_inlined = string_cut_suffix(symbol, INLINED)};
    const char *module = frame->is_inlined ? NULL : cut_module(symbol);
    symbol = string_trim(symbol);
    char *offset = strrchr(symbol, '+');
    if (offset && string_starts_with(offset, "+0x") && is_made_of(offset, "+x" HEX_DIGITS))
        *offset = '\0';
    frame->source.name = symbol;
    frame->source.module = module && strcmp(module, LABEL_UNKNOWN) != 0 ? module : NULL;
    return true;
}

bool perf_line_source(char *line, struct perf_frame *frame)
{
    char *colon = strrchr(line, ':');
    bool has_number = colon && is_made_of(colon + 1, DIGITS "?") &&
                      (!*next_word(colon) || *next_word(colon) == '(');
    bool is_address = string_ends_with(line, "]") && !line[word_length(line)];
    if (!has_number || is_made_of(line, HEX_DIGITS))
        return is_address;
    frame->is_inlined |= string_ends_with(line, INLINED);
    *colon = '\0';
    frame->source.line = (uint32_t)strtoul(colon + 1, NULL, DECIMAL);
    frame->source.file = strcmp(line, "??") != 0 ? line : NULL;
    return true;
}
