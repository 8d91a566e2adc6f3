/* The text of `perf script`: a header line for each sample, then its frames, innermost first. */
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "base/units.h"
#include "import/perf_line.h"
#include "import/readers.h"
#include "symbols/demangle.h"

struct perf_script {
    struct importer *importer;
    struct perf_header header;
    size_t header_line; /* 0 between samples. */
    ARRAY(struct perf_frame) frames;
    bool has_own_frame;    /* The only frame is the header's, and a call chain would replace it. */
    bool has_blank_header; /* No field of a header was asked for. */
    bool follows_blank;
    const char *clock_event;
    const char *unweighted_event;
    ARRAY(char *) demangled;
    struct map demangled_index;
};

/* In a folded file whose weights are lined up, nothing follows the wide column. */
static bool has_frame(const struct perf_line *line)
{
    char *address = line->has_tab ? line->text : perf_line_address(line);
    struct perf_frame frame;
    if (!address || memchr(line->text, ';', (size_t)(address - line->text)) ||
        !perf_line_frame(address, &frame))
        return false;
    const char *name = frame.source.name;
    return *name ? !has_only_digits(name) : frame.source.module || address == line->text;
}

static struct perf_line first_line(struct text_file *head)
{
    struct perf_line line;
    do
        line = perf_line_next(head);
    while (line.text && (!*line.text || *line.text == '#'));
    return line;
}

bool perf_script_recognise(struct text_file *head)
{
    struct perf_line line = first_line(head);
    if (!line.text)
        return false;
    if (perf_line_has_time(line.text))
        return line.text[strcspn(line.text, ";:")] == ':';
    bool may_be_header = !strchr(line.text, ';');
    if (has_frame(&line))
        return true;
    line = first_line(head);
    return may_be_header && line.text && perf_line_is_in_chain(&line) && has_frame(&line);
}

static const char *readable_name(struct perf_script *reader, const char *symbol)
{
    if (!string_starts_with(symbol, "_Z") && !string_starts_with(symbol, "_R"))
        return symbol;
    const char *key = names_raw(&reader->importer->profile->code.names, symbol, strlen(symbol));
    uint32_t *index = map_at(&reader->demangled_index, (uintptr_t)key, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)reader->demangled.count;
        array_push(&reader->demangled, demangle(symbol));
    }
    return reader->demangled.items[*index];
}

/* Inlined frames share the address of the function that holds them, and lack its module. */
static uint32_t take_stack(struct perf_script *reader)
{
    uint32_t stack = 0;
    const struct perf_frame *frames = reader->frames.items;
    for (size_t left = reader->frames.count; left;) {
        const struct perf_frame *outer = &frames[left - 1];
        struct source_frame group[LOCATION_MAX_FRAMES];
        size_t count = 0;
        do {
            group[count] = frames[--left].source;
            group[count].name = readable_name(reader, group[count].name);
            group[count++].module = outer->source.module;
        } while (left && count < LOCATION_MAX_FRAMES && frames[left - 1].is_inlined &&
                 frames[left - 1].address == outer->address);
        stack = importer_stack(reader->importer, stack,
                               importer_location(reader->importer, group, count));
    }
    reader->frames.count = 0;
    return stack;
}

/* Whether the event is the first to ask for a type that only one can have. */
static bool claims(const char **owner, const char *event)
{
    *owner = *owner ? *owner : event;
    return strcmp(*owner, event) == 0;
}

static struct source_cost weigh(struct perf_script *reader)
{
    const struct perf_header *header = &reader->header;
    struct source_cost cost = {.amount = header->has_period ? header->period : 1,
                               .samples = 1,
                               .start_us = header->time_us,
                               .is_timed = header->has_time};
    bool is_clock = string_starts_with(header->event, "cpu-clock") ||
                    string_starts_with(header->event, "task-clock");
    if (header->has_period && is_clock && claims(&reader->clock_event, header->event)) {
        cost.type = TYPE_CPU;
        cost.amount = cost.length_us = header->period / MICROSECOND_NS;
        cost.start_us -= cost.length_us;
    } else if (header->has_period) {
        cost.type =
            importer_event_type(reader->importer, *header->event ? header->event : "period");
    } else if (claims(&reader->unweighted_event, header->event)) {
        cost.type = TYPE_SAMPLES;
    } else {
        char *title = memory_format("%s samples", header->event);
        cost.type = importer_event_type(reader->importer, title);
        free(title);
    }
    return cost;
}

static void finish_sample(struct perf_script *reader)
{
    const struct perf_header *header = &reader->header;
    if (reader->header_line && !string_starts_with(header->event, "PERF_RECORD_")) {
        reader->importer->place = reader->header_line;
        struct source_cost cost = weigh(reader);
        cost.thread = importer_thread(reader->importer, header->pid, header->tid, header->command);
        cost.stack = take_stack(reader);
        importer_add(reader->importer, cost);
    }
    reader->header_line = reader->frames.count = 0;
}

static void start_sample(struct perf_script *reader, const struct perf_line *line, size_t number)
{
    finish_sample(reader);
    reader->importer->place = reader->header_line = number;
    reader->has_blank_header = !*line->text;
    reader->header = perf_line_header(line);
    struct perf_frame frame;
    reader->has_own_frame = perf_line_frame(reader->header.rest, &frame);
    if (reader->has_own_frame)
        array_push(&reader->frames, frame);
}

static void add_frame(struct perf_script *reader, char *text, size_t number)
{
    struct perf_frame frame;
    reader->importer->place = number;
    if (!perf_line_frame(text, &frame)) {
        importer_fail(reader->importer, "expected a frame, which starts with an address: '%.60s'",
                      text);
        return;
    }
    if (reader->has_own_frame)
        reader->frames.count = 0;
    reader->has_own_frame = false;
    array_push(&reader->frames, frame);
    if (reader->frames.count > IMPORT_MAX_DEPTH)
        importer_exceed(reader->importer, IMPORT_MAX_DEPTH, "frames in a stack");
}

static bool read_source(struct perf_script *reader, const struct perf_line *line)
{
    bool may_be_header =
        reader->follows_blank && !reader->header.has_time && line->indent != PERF_SOURCE_INDENT;
    return reader->frames.count && !may_be_header &&
           perf_line_source(line, array_last(&reader->frames));
}

/* perf puts a tab before each frame, and a blank line after the last. Editors lose either. */
static void read_line(struct perf_script *reader, const struct perf_line *line, size_t number)
{
    if (perf_line_has_time(line->text)) {
        start_sample(reader, line, number);
        return;
    }
    if (read_source(reader, line))
        return;
    bool is_in_chain = perf_line_is_in_chain(line);
    bool may_start = !reader->header_line || (reader->follows_blank && !reader->header.has_time);
    if (!is_in_chain && (may_start || (reader->has_own_frame && !reader->header.has_time))) {
        start_sample(reader, line, number);
        return;
    }
    if (may_start && (!reader->header_line || reader->has_blank_header))
        start_sample(reader, &(struct perf_line){.text = strchr(line->text, '\0')}, number);
    else if (may_start && reader->frames.count)
        importer_fail(reader->importer, "its sample has a header, and the next has none");
    add_frame(reader, line->text, number);
}

bool perf_script_read(struct importer *importer, struct text_file *file)
{
    struct perf_script reader = {.importer = importer};
    importer->place_noun = "line";
    while (file->offset < file->text.length && !importer->failed) {
        struct perf_line line = perf_line_next(file);
        if (*line.text == '#')
            continue;
        if (*line.text)
            read_line(&reader, &line, file->line_number);
        reader.follows_blank = !*line.text;
    }
    finish_sample(&reader);
    for (size_t i = 0; i < reader.demangled.count; i++)
        free(reader.demangled.items[i]);
    array_free(&reader.demangled);
    array_free(&reader.frames);
    map_free(&reader.demangled_index);
    return !importer->failed;
}
