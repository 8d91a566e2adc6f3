#include "import/perf_line.h"

#include <string.h>

#include "base/numbers.h"
#include "base/strings.h"

#define BLANKS " \t"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define INLINED " (inlined)"
#define DELETED " (deleted)"
#define MODE_LETTERS "KUHGgMESp"

/* The columns that perf gives to a period, and to an address with the blank before it. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 17, MOST_MODE_LETTERS = 2 };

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

/* "ABI:2", "ilen: 4", "insn: 48 39", a register such as "AX:0x1f", or a branch, "0x12/0x34/P". */
static bool starts_extras(const char *word)
{
    static const char *const titles[] = {"ABI:1 ", "ABI:2 ", "ilen: ", "insn: ", NULL};
    const char *past_name = word + strcspn(word, BLANKS ":/");
    return string_starts_with_any(word, titles) || string_starts_with(past_name, ":0x") ||
           (string_starts_with(word, "0x") && string_starts_with(past_name, "/0x"));
}

struct perf_line perf_line_next(struct text_file *file)
{
    if (file->offset >= file->text.length)
        return (struct perf_line){0};
    const char *start = string_past(file->text.bytes + file->offset, BYTE_ORDER_MARK);
    struct perf_line line = {.indent = strspn(start, BLANKS), .has_tab = *start == '\t'};
    line.text = text_file_next_line(file);
    bool is_source_code = *line.text == '|' && strspn(line.text + 1, DIGITS);
    if (is_source_code)
        *line.text = '\0';
    else if (!line.has_tab)
        *find_word(line.text, starts_extras) = '\0';
    line.text = string_trim(line.text);
    return line;
}

/* Its length, with the blanks before it. */
static size_t width_of(const struct perf_line *line, const char *word)
{
    const char *start = word;
    while (start > line->text && strchr(BLANKS, start[-1]))
        start--;
    return (size_t)(word - start) + word_length(word) + (start == line->text ? line->indent : 0);
}

/* An editor may have turned the tab into spaces. */
bool perf_line_is_in_chain(const struct perf_line *line)
{
    return line->has_tab ||
           (is_made_of(line->text, HEX_DIGITS) && width_of(line, line->text) > ADDRESS_WIDTH);
}

char *perf_line_address(const struct perf_line *line)
{
    char *address = NULL;
    for (char *word = line->text; *word; word = next_word(word)) {
        if (is_made_of(word, HEX_DIGITS) && width_of(line, word) >= ADDRESS_WIDTH)
            address = word;
    }
    return address;
}

static char *last_word(char *text)
{
    char *word = text + strlen(text);
    while (word > text && !strchr(BLANKS, word[-1]))
        word--;
    return word;
}

/* Ends the line before one of its words, which stays whole. */
static void cut_before(struct perf_line *line, char *word)
{
    if (word == line->text) {
        line->text += strlen(line->text);
        return;
    }
    word[-1] = '\0';
    line->text = string_trim(line->text);
}

/* Cuts off the last word if it is made of the characters and has one that is needed, and gives it;
 * otherwise NULL. */
static char *take_last(struct perf_line *line, const char *characters, const char *needed)
{
    char *word = last_word(line->text);
    if (!is_made_of(word, characters) || !strpbrk(word, needed))
        return NULL;
    cut_before(line, word);
    return word;
}

static uint32_t id_from(const char *word)
{
    return *word == '-' ? 0 : (uint32_t)strtoul(word, NULL, DECIMAL);
}

/* With no time between them, an id and a period are told apart by their order, or if there is only
 * one, by its width. */
static void read_start(struct perf_line line, struct perf_header *header)
{
    bool is_wide = width_of(&line, last_word(line.text)) >= PERIOD_WIDTH;
    char *number = header->has_time ? NULL : take_last(&line, DIGITS, DIGITS);
    if (take_last(&line, DIGITS ":.", ":"))
        take_last(&line, DIGITS "-", "-");
    if (strlen(last_word(line.text)) <= MOST_MODE_LETTERS && (!number || is_wide))
        take_last(&line, MODE_LETTERS, MODE_LETTERS);
    if (string_ends_with(line.text, "]"))
        take_last(&line, DIGITS "[]-", DIGITS);
    char *ids = take_last(&line, DIGITS "/-", DIGITS);
    if (number && (ids || is_wide)) {
        header->has_period = true;
        header->period = strtod(number, NULL);
    } else if (number) {
        ids = number;
    }
    const char *slash = ids ? strchr(ids, '/') : NULL;
    header->pid = slash ? id_from(ids) : 0;
    header->tid = ids ? id_from(slash ? slash + 1 : ids) : 0;
    header->command = line.text;
}

struct perf_header perf_line_header(const struct perf_line *line)
{
    struct perf_line start = *line;
    char *address = perf_line_address(line);
    if (address)
        cut_before(&start, address);
    struct perf_header header = {.event = "", .has_time = perf_line_has_time(start.text)};
    char *anchor = find_word(start.text, header.has_time ? is_time : is_event);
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
    char *event = is_event(word) || string_starts_with(word, "PERF_RECORD_") ? word : NULL;
    word = event ? next_word(word) : word;
    header.rest = address ? address : word;
    if (*anchor)
        cut_before(&start, anchor);
    read_start(start, &header);
    if (event) {
        event[word_length(event) - 1] = '\0';
        header.event = event;
    }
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

bool perf_line_source(const struct perf_line *line, struct perf_frame *frame)
{
    char *text = line->text;
    /* A path can have blanks, and can start like an address. */
    bool is_indented = line->indent == PERF_SOURCE_INDENT;
    if (perf_line_is_in_chain(line) || perf_line_address(line) ||
        (!is_indented && is_made_of(text, HEX_DIGITS)))
        return false;
    char *colon = strrchr(text, ':');
    bool has_number = colon && is_made_of(colon + 1, DIGITS "?") &&
                      (!*next_word(colon) || *next_word(colon) == '(');
    frame->is_inlined |= has_number && string_ends_with(text, INLINED);
    if (!has_number)
        return string_ends_with(text, "]") && (is_indented || !text[word_length(text)]);
    *colon = '\0';
    frame->source.line = (uint32_t)strtoul(colon + 1, NULL, DECIMAL);
    frame->source.file = strcmp(text, "??") != 0 ? text : NULL;
    return true;
}
