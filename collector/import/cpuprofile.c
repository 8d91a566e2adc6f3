/* V8's format, from Node and Chrome: a tree of nodes, and the node and time of each sample.
 * Older files nest their nodes under "head", and give whole timestamps. */
#include "import/cpuprofile.h"

#include <math.h>

#include "base/memory.h"
#include "import/readers.h"
#include "import/v8_tree.h"

/* How far a node's "positionTicks" have been dealt out. */
struct ticks {
    uint32_t next_line;
    uint32_t stack;
    double left; /* For that stack. */
};

struct cpuprofile {
    struct importer *importer;
    struct v8_tree tree;
    struct ticks *ticks; /* By node. */
    uint32_t thread;
};

bool cpuprofile_recognise(struct text_file *head)
{
    return document_has_key(head, "\"nodes\"") || document_has_key(head, "\"head\"") ||
           document_has_key(head, "\"startTime\"");
}

/* A node says how many of its samples fell on each line, but not which. They are dealt in turn. */
static uint32_t next_sampled_stack(struct cpuprofile *reader, uint32_t index)
{
    const struct v8_node *node = &reader->tree.nodes.items[index];
    struct ticks *ticks = &reader->ticks[index];
    if (ticks->left < 1) {
        const json_t *lines = json_object_get(node->object, "positionTicks");
        const json_t *line = json_array_get(lines, ticks->next_line);
        if (!line)
            return node->stack;
        ticks->next_line++;
        ticks->left = json_number_value(json_object_get(line, "ticks"));
        ticks->stack = v8_tree_stack_at(&reader->tree, node, document_line(line, "line", 1));
    }
    ticks->left--;
    return ticks->stack;
}

/* Only a trace gives each sample's line. 0 if it is unknown. */
static uint32_t line_of_sample(const json_t *lines, size_t sample)
{
    double line = json_number_value(json_array_get(lines, sample));
    return line > 0 && line < UINT32_MAX ? (uint32_t)line : 0;
}

static void add_cost(struct cpuprofile *reader, uint32_t index, uint32_t line,
                     struct source_cost cost)
{
    const struct v8_node *node = &reader->tree.nodes.items[index];
    bool is_idle = v8_node_is_named(node, "(idle)");
    cost.type = is_idle ? TYPE_WALL : TYPE_CPU;
    cost.is_in_wall = !is_idle;
    cost.thread = reader->thread;
    if (line)
        cost.stack = v8_tree_stack_at(&reader->tree, node, line);
    else
        cost.stack = cost.is_timed ? next_sampled_stack(reader, index) : node->stack;
    importer_add(reader->importer, cost);
}

/* A sample lasts until the next. V8 can log one a little out of order, which then gets no time. */
static void read_samples(struct cpuprofile *reader, const json_t *root, double start_us,
                         double end_us)
{
    struct importer *importer = reader->importer;
    bool has_deltas = !json_object_get(root, "timestamps");
    const json_t *samples = document_array(importer, root, "samples");
    const json_t *times = document_array(importer, root, has_deltas ? "timeDeltas" : "timestamps");
    const json_t *lines = json_object_get(root, "lines");
    size_t count = json_array_size(samples);
    if (json_array_size(times) < count || json_array_size(times) > count + 1)
        importer_fail(importer, "it has %zu samples and %zu times", count, json_array_size(times));
    importer->place_noun = "sample";
    double clock_us = start_us;
    double reached_us = 0;
    for (size_t i = 0; i <= count && !importer->failed; i++) {
        importer->place = i;
        if (i == json_array_size(times))
            clock_us = end_us;
        else
            clock_us = (has_deltas ? clock_us : 0) +
                       document_number(importer, json_array_get(times, i), "its time");
        double length_us = fmax(clock_us - reached_us, 0);
        importer->place = i - (i > 0);
        uint32_t node = i ? v8_tree_find(&reader->tree, json_array_get(samples, i - 1)) : 0;
        if (i && reader->tree.nodes.items && !importer->failed)
            add_cost(reader, node, line_of_sample(lines, i - 1),
                     (struct source_cost){.amount = length_us,
                                          .samples = 1,
                                          .start_us = reached_us,
                                          .length_us = length_us,
                                          .is_timed = true});
        reached_us = i ? reached_us + length_us : clock_us;
    }
}

/* With no list of samples, the duration is shared out by the nodes' hits. */
static void read_hits(struct cpuprofile *reader, double duration_us)
{
    double total = 0;
    for (size_t i = 0; i < reader->tree.nodes.count; i++)
        total += json_number_value(json_object_get(reader->tree.nodes.items[i].object, "hitCount"));
    reader->importer->duration_us = duration_us;
    for (size_t i = 0; i < reader->tree.nodes.count && total > 0; i++) {
        const struct v8_node *node = &reader->tree.nodes.items[i];
        double hits = json_number_value(json_object_get(node->object, "hitCount"));
        add_cost(reader, (uint32_t)i, 0,
                 (struct source_cost){.amount = duration_us * hits / total, .samples = hits});
    }
}

void cpuprofile_add(struct importer *importer, const json_t *profile, uint32_t thread)
{
    struct cpuprofile reader = {
        .importer = importer, .tree = {.importer = importer}, .thread = thread};
    v8_tree_read(&reader.tree, profile);
    double unit_us = json_object_get(profile, "head") ? SECOND_US : 1;
    double start_us =
        unit_us * document_number(importer, json_object_get(profile, "startTime"), "\"startTime\"");
    double end_us =
        unit_us * document_number(importer, json_object_get(profile, "endTime"), "\"endTime\"");
    importer_hold(importer, TYPE_CPU);
    reader.ticks = memory_zeroed(reader.tree.nodes.count + 1, sizeof *reader.ticks);
    if (json_object_get(profile, "samples"))
        read_samples(&reader, profile, start_us, end_us);
    else if (!importer->failed)
        read_hits(&reader, end_us - start_us);
    importer->place_noun = NULL;
    free(reader.ticks);
    v8_tree_free(&reader.tree);
}

bool cpuprofile_read(struct importer *importer, struct text_file *file)
{
    json_t *root = document_parse(importer, file);
    cpuprofile_add(importer, root, 0);
    json_decref(root);
    return !importer->failed;
}
