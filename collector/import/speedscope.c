/* Speedscope's own format: shared frames, and a sampled or evented profile for each thread. */
#include <stdio.h>
#include <string.h>

#include "import/document.h"
#include "import/readers.h"

enum { NOUN_BYTES = 64 };

struct speedscope {
    struct importer *importer;
    ARRAY(uint32_t) locations; /* By frame. */
    struct source_cost cost;   /* What all costs of the current profile have in common. */
    double scale;
    char place_noun[NOUN_BYTES];
};

bool speedscope_recognise(struct text_file *head)
{
    return document_has_key(head, "\"profiles\"") || document_has_key(head, "\"shared\"");
}

static void read_frames(struct speedscope *reader, const json_t *root)
{
    struct importer *importer = reader->importer;
    const json_t *frames = document_array(importer, json_object_get(root, "shared"), "frames");
    importer->place_noun = "frame";
    for (size_t i = 0; i < json_array_size(frames) && !importer->failed; i++) {
        const json_t *frame = json_array_get(frames, i);
        importer->place = i;
        if (!json_is_string(json_object_get(frame, "name")))
            importer_fail(importer, "it has no name");
        struct source_frame source = {.name = document_string(frame, "name"),
                                      .file = document_string(frame, "file"),
                                      .declared_line = document_line(frame, "line", 1)};
        uint32_t location = importer_location(importer, &source, 1);
        array_push(&reader->locations, location);
    }
}

static uint32_t location_of(const struct speedscope *reader, const json_t *value)
{
    uint32_t frame = document_index(reader->importer, value, "a frame");
    if (frame >= reader->locations.count)
        return importer_fail(reader->importer, "frame %u is not defined", frame);
    return reader->locations.items[frame];
}

/* Both values are in the profile's unit. An empty stack is a gap in time. */
static void add_stretch(const struct speedscope *reader, uint32_t stack, double start,
                        double weight)
{
    struct source_cost cost = reader->cost;
    if (!stack && cost.is_timed && weight >= 0)
        return;
    cost.stack = stack;
    cost.start_us = start * reader->scale;
    cost.amount = cost.length_us = weight * reader->scale;
    importer_add(reader->importer, cost);
}

static void name_place(struct speedscope *reader, size_t profile, const char *part)
{
    snprintf(reader->place_noun, sizeof reader->place_noun, "profile %zu, %s", profile, part);
    reader->importer->place_noun = reader->place_noun;
}

/* A sampler gives every entry the same time. Any other entry may stand for many samples. */
static bool is_one_sample_each(const json_t *weights)
{
    for (size_t i = 1; i < json_array_size(weights); i++) {
        if (!json_equal(json_array_get(weights, i), json_array_get(weights, 0)))
            return false;
    }
    return json_array_size(weights) > 1;
}

static void read_sampled(struct speedscope *reader, const json_t *profile, size_t index)
{
    struct importer *importer = reader->importer;
    const json_t *samples = document_array(importer, profile, "samples");
    const json_t *weights = document_array(importer, profile, "weights");
    if (json_array_size(samples) != json_array_size(weights))
        importer_fail(importer, "it has %zu samples and %zu weights", json_array_size(samples),
                      json_array_size(weights));
    reader->cost.samples = reader->cost.is_timed && is_one_sample_each(weights);
    double at = json_number_value(json_object_get(profile, "startValue"));
    name_place(reader, index, "sample");
    for (size_t i = 0; i < json_array_size(samples) && !importer->failed; i++) {
        const json_t *frames = json_array_get(samples, i);
        importer->place = i;
        if (!json_is_array(frames))
            importer_fail(importer, "it is not a list of frames");
        uint32_t stack = 0;
        for (size_t j = 0; j < json_array_size(frames); j++)
            stack = importer_stack(importer, stack, location_of(reader, json_array_get(frames, j)));
        double weight = document_number(importer, json_array_get(weights, i), "its weight");
        add_stretch(reader, stack, at, weight);
        at += weight;
    }
}

static uint32_t apply_event(const struct speedscope *reader, const json_t *event, uint32_t stack)
{
    struct importer *importer = reader->importer;
    uint32_t location = location_of(reader, json_object_get(event, "frame"));
    const char *type = document_string(event, "type");
    if (strcmp(type, "O") == 0)
        return importer_stack(importer, stack, location);
    const struct stack *open = &importer->profile->code.stacks.items[stack];
    if (strcmp(type, "C") != 0)
        return importer_fail(importer, "its type is neither \"O\" nor \"C\"");
    if (open->location != location)
        return importer_fail(importer, "it closes a frame that is not the innermost open one");
    return open->parent;
}

static void read_evented(struct speedscope *reader, const json_t *profile, size_t index)
{
    struct importer *importer = reader->importer;
    const json_t *events = document_array(importer, profile, "events");
    uint32_t stack = 0;
    double last = 0;
    name_place(reader, index, "event");
    for (size_t i = 0; i < json_array_size(events) && !importer->failed; i++) {
        const json_t *event = json_array_get(events, i);
        importer->place = i;
        double at = document_number(importer, json_object_get(event, "at"), "\"at\"");
        if (i && at < last)
            importer_fail(importer, "it is earlier than the event before it");
        if (stack)
            add_stretch(reader, stack, last, at - last);
        stack = apply_event(reader, event, stack);
        last = at;
    }
    if (stack)
        importer_fail(importer, "the events end while a frame is open");
}

static void read_unit(struct speedscope *reader, const char *unit)
{
    double unit_us = importer_unit_us(unit);
    reader->scale = unit_us > 0 ? unit_us : 1;
    reader->cost = (struct source_cost){.type = TYPE_SAMPLES};
    if (unit_us > 0) {
        reader->cost = (struct source_cost){.type = TYPE_WALL, .is_timed = true};
    } else if (strcmp(unit, "bytes") == 0) {
        reader->cost.type = TYPE_ALLOC;
        importer_note(reader->importer, "unstated-meaning",
                      "does not say whether its bytes are allocated or live.",
                      "They are shown as alloc; ask the tool that wrote it.");
    } else if (strcmp(unit, "none") != 0) {
        importer_fail(reader->importer, "'%.60s' is not one of speedscope's units", unit);
    }
    importer_hold(reader->importer, reader->cost.type);
}

static void read_profile(struct speedscope *reader, const json_t *profile, size_t index)
{
    struct importer *importer = reader->importer;
    importer->place_noun = "profile";
    importer->place = index;
    read_unit(reader, document_string(profile, "unit"));
    reader->cost.thread = importer_thread(importer, 0, 0, document_string(profile, "name"));
    const char *type = document_string(profile, "type");
    if (strcmp(type, "sampled") == 0)
        read_sampled(reader, profile, index);
    else if (strcmp(type, "evented") == 0)
        read_evented(reader, profile, index);
    else
        importer_fail(importer, "its type is neither \"sampled\" nor \"evented\"");
}

bool speedscope_read(struct importer *importer, struct text_file *file)
{
    json_t *root = document_parse(importer, file);
    struct speedscope reader = {.importer = importer};
    const json_t *profiles = document_array(importer, root, "profiles");
    read_frames(&reader, root);
    for (size_t i = 0; i < json_array_size(profiles) && !importer->failed; i++)
        read_profile(&reader, json_array_get(profiles, i), i);
    importer->place_noun = NULL;
    array_free(&reader.locations);
    json_decref(root);
    return !importer->failed;
}
