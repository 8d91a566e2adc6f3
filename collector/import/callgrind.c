/* Callgrind's format, from Valgrind, Xdebug and others: the cost of each line, and of each call. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/strings.h"
#include "import/call_graph.h"
#include "import/callgrind_names.h"
#include "import/readers.h"

#define BLANKS " \t"
#define XDEBUG_NEXT_RUN "==== NEW PROFILING FILE"
#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyz"

enum { MAX_COLUMNS = 64, LINES_TO_RECOGNISE = 200, MAX_COSTS = 10000000 };

struct event_costs {
    ARRAY(struct graph_cost) costs;
    struct map index;
    double scale; /* From the file's unit to the type's. */
};

struct callgrind {
    struct importer *importer;
    struct callgrind_names names;
    size_t position_count;
    size_t line_column; /* MAX_COLUMNS if there is none. */
    size_t event_count;
    enum type_id types[MAX_COLUMNS];
    double previous[2 * MAX_COLUMNS]; /* The last line's positions and costs. */
    struct event_costs events[TYPE_COUNT];
    double own_total;    /* Of the first event, */
    double stated_total; /* and what the file says that it is. */
    uint32_t callee;
    bool is_from_xdebug; /* Its memory can shrink; elsewhere a sign means a difference. */
};

bool callgrind_recognise(struct text_file *head)
{
    char *line;
    for (size_t i = 0; i < LINES_TO_RECOGNISE && (line = text_file_next_line(head)); i++) {
        if (string_starts_with(line, "events:") && line[strlen("events:")] != ':')
            return !strchr(line, ';');
        if (strcmp(line, "# callgrind format") == 0)
            return true;
    }
    return false;
}

/* Microseconds in one of an event; 0 unless it is elapsed time. Xdebug 2 states no unit. */
static double event_us(const struct callgrind *reader, const char *name)
{
    static const double ten_nanoseconds_us = 0.01;
    if (strcmp(name, "Time_(10ns)") == 0)
        return ten_nanoseconds_us;
    return reader->is_from_xdebug && strcmp(name, "Time") == 0;
}

static void set_scale(struct callgrind *reader, struct event_costs *event, double scale)
{
    if (event->costs.count && event->scale != scale)
        importer_fail(reader->importer, "its parts give time in different units");
    event->scale = scale;
}

static void read_events(struct callgrind *reader, char *names)
{
    char *rest = NULL;
    uint32_t seen = 0;
    reader->event_count = 0;
    for (char *name; (name = strtok_r(rest ? NULL : names, BLANKS, &rest));) {
        double unit_us = event_us(reader, name);
        enum type_id type = unit_us > 0 ? TYPE_WALL : importer_event_type(reader->importer, name);
        if (type != TYPE_LEFT_OUT)
            set_scale(reader, &reader->events[type], unit_us > 0 ? unit_us : 1);
        if (type != TYPE_LEFT_OUT && seen & 1U << type)
            importer_fail(reader->importer, "the event '%.60s' is given twice", name);
        if (reader->event_count == MAX_COLUMNS) {
            importer_exceed(reader->importer, MAX_COLUMNS, "events");
            return;
        }
        seen |= 1U << type;
        importer_hold(reader->importer, type);
        reader->types[reader->event_count++] = type;
    }
}

static void read_positions(struct callgrind *reader, char *names)
{
    char *rest = NULL;
    reader->position_count = 0;
    reader->line_column = MAX_COLUMNS;
    for (char *name; (name = strtok_r(rest ? NULL : names, BLANKS, &rest));) {
        if (strcmp(name, "line") == 0)
            reader->line_column = reader->position_count;
        if (++reader->position_count == MAX_COLUMNS) {
            importer_exceed(reader->importer, MAX_COLUMNS - 1, "positions");
            return;
        }
    }
}

static const char *command_from(struct profile *profile, char *words)
{
    size_t length = strlen(words);
    for (char *blank = words; (blank = strchr(blank, ' '));)
        *blank++ = '\0';
    return profile_command(profile, words, length);
}

static void read_header(struct callgrind *reader, const char *key, char *value)
{
    if (strcmp(key, "events") == 0) {
        read_events(reader, value);
    } else if (strcmp(key, "positions") == 0) {
        read_positions(reader, value);
    } else if (strcmp(key, "totals") == 0) {
        reader->stated_total += strtod(value, NULL);
    } else if (strcmp(key, "cmd") == 0 && *value) {
        reader->importer->command = command_from(reader->importer->profile, value);
    } else if (strcmp(key, "creator") == 0) {
        reader->is_from_xdebug = string_starts_with(value, "xdebug");
        reader->names.is_from_valgrind = string_starts_with(value, "callgrind");
    }
}

static double read_number(struct callgrind *reader, const char *word, size_t column)
{
    double *previous = &reader->previous[column];
    if (strcmp(word, "*") == 0)
        return *previous;
    int sign = (*word == '+') - (*word == '-');
    const char *digits = word + (sign != 0);
    char *end = NULL;
    double number =
        (double)strtoull(digits, &end, string_starts_with(digits, "0x") ? HEXADECIMAL : DECIMAL);
    if (!isdigit((unsigned char)*digits) || *end)
        return importer_fail(reader->importer, "'%.60s' is not a whole number", word);
    bool is_cost = column >= reader->position_count;
    double base = is_cost && reader->is_from_xdebug ? 0 : *previous;
    *previous = sign ? base + sign * number : number;
    if (is_cost && *previous < 0 && !reader->is_from_xdebug)
        importer_fail(reader->importer, "a cost is negative");
    if (is_cost && fabs(*previous) > IMPORT_MAX_AMOUNT)
        importer_exceed(reader->importer, IMPORT_MAX_AMOUNT, "for one weight");
    return *previous;
}

static void add_cost(struct callgrind *reader, enum type_id type, struct graph_cost cost)
{
    if (type == TYPE_LEFT_OUT || cost.amount == 0)
        return;
    struct event_costs *event = &reader->events[type];
    uint32_t *index = map_at(&event->index, map_pair(cost.function, cost.callee), cost.location);
    if (*index != MAP_ABSENT) {
        event->costs.items[*index].amount += cost.amount;
        return;
    }
    *index = (uint32_t)event->costs.count;
    array_push(&event->costs, cost);
    if (event->costs.count > MAX_COSTS)
        importer_exceed(reader->importer, MAX_COSTS, "distinct lines and calls");
}

static void read_costs(struct callgrind *reader, char *line)
{
    struct importer *importer = reader->importer;
    double numbers[2 * MAX_COLUMNS] = {0};
    size_t count = 0;
    char *rest = NULL;
    if (!reader->event_count || !reader->names.functions.count)
        importer_fail(importer, "a cost comes before any %s line",
                      reader->event_count ? "fn=" : "events:");
    for (char *word; !importer->failed && (word = strtok_r(rest ? NULL : line, BLANKS, &rest));
         count++) {
        if (count == reader->position_count + reader->event_count)
            importer_fail(importer, "it has more costs than there are events");
        else
            numbers[count] = read_number(reader, word, count);
    }
    if (count < reader->position_count)
        importer_fail(importer, "it has too few positions");
    if (importer->failed)
        return;
    double number = reader->line_column < MAX_COLUMNS ? numbers[reader->line_column] : 0;
    uint32_t source_line = number > 0 && number < UINT32_MAX ? (uint32_t)number : 0;
    struct graph_cost cost = {reader->names.function, reader->callee,
                              callgrind_names_location(&reader->names, importer, source_line), 0};
    for (size_t i = 0; i < reader->event_count; i++) {
        cost.amount = numbers[reader->position_count + i];
        add_cost(reader, reader->types[i], cost);
    }
    reader->own_total += reader->callee == NO_CALLEE ? numbers[reader->position_count] : 0;
    reader->callee = NO_CALLEE;
}

static void read_line(struct callgrind *reader, char *line)
{
    if (strchr(DIGITS "+-*", *line)) {
        read_costs(reader, line);
        return;
    }
    char *mark = line + strspn(line, KEY_LETTERS);
    if (reader->callee != NO_CALLEE || mark == line || (*mark != ':' && *mark != '=')) {
        importer_fail(reader->importer, "expected %s: '%.60s'",
                      reader->callee != NO_CALLEE ? "the cost of a call"
                                                  : "a cost, KEY=NAME or KEY: VALUE",
                      line);
        return;
    }
    bool is_header = *mark == ':';
    *mark = '\0';
    char *value = string_trim(mark + 1);
    if (is_header)
        read_header(reader, line, value);
    else if (strcmp(line, "calls") == 0)
        reader->callee = callgrind_names_take_callee(&reader->names, reader->importer);
    else if (!callgrind_names_set(&reader->names, reader->importer, line, value) &&
             strcmp(line, "jump") != 0 && strcmp(line, "jcnd") != 0)
        importer_fail(reader->importer, "'%.60s=' is not part of the format", line);
}

static void unfold(struct callgrind *reader, enum type_id type)
{
    struct event_costs *event = &reader->events[type];
    size_t kept = 0;
    for (size_t i = 0; i < event->costs.count; i++) {
        if (event->costs.items[i].amount < 0)
            importer_note(reader->importer, "negative-costs",
                          "has negative costs, such as freed memory. They are left out.",
                          "Read that event as growth only.");
        else if (event->costs.items[i].amount > 0)
            event->costs.items[kept++] = event->costs.items[i];
    }
    if (!reader->importer->failed)
        call_graph_unfold(reader->importer, type, event->scale, event->costs.items, kept,
                          reader->names.functions.count);
    array_free(&event->costs);
    map_free(&event->index);
}

bool callgrind_read(struct importer *importer, struct text_file *file)
{
    struct callgrind reader = {.importer = importer, .position_count = 1, .callee = NO_CALLEE};
    importer->place_noun = "line";
    importer_note(importer, "approximate",
                  "holds calls and not stacks, so its stacks and totals are approximate.",
                  "Rely on self costs, which are exact.");
    for (char *line; !importer->failed && (line = text_file_next_line(file));) {
        importer->place = file->line_number;
        if (*line && *line != '#' && !string_starts_with(line, XDEBUG_NEXT_RUN))
            read_line(&reader, line);
    }
    if (reader.callee != NO_CALLEE || !reader.event_count)
        importer_fail(importer, "it ends before %s",
                      reader.event_count ? "the cost of a call" : "its events: line");
    if (reader.stated_total > 0 && reader.stated_total != reader.own_total)
        importer_note(importer, "wrong-total", "states a total that is not the sum of its costs.",
                      "Check that the file is whole.");
    importer->place_noun = NULL;
    for (enum type_id type = 0; type < TYPE_COUNT; type++)
        unfold(&reader, type);
    callgrind_names_free(&reader.names);
    return !importer->failed;
}
