/* V8's format, from Node and Chrome: a tree of nodes, and the node and time of each sample.
 * Older files nest their nodes under "head", and give whole timestamps. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "import/document.h"
#include "import/readers.h"

#define NO_NODE UINT32_MAX

struct node {
    const json_t *object;
    const char *file; /* Interned on first use. */
    uint32_t id;
    uint32_t parent;
    uint32_t stack;
    uint32_t next_line; /* In "positionTicks". */
    uint32_t line_stack;
    double ticks_left; /* For line_stack. */
    bool is_visited;
    bool has_stack;
};

struct cpuprofile {
    struct importer *importer;
    ARRAY(struct node) nodes;
    struct map by_id;
    ARRAY(uint32_t) path;
};

bool cpuprofile_recognise(struct text_file *head)
{
    return document_has_key(head, "\"nodes\"") || document_has_key(head, "\"head\"") ||
           document_has_key(head, "\"startTime\"");
}

static void add_node(struct cpuprofile *reader, const json_t *object, uint32_t parent)
{
    reader->importer->place = reader->nodes.count;
    uint32_t id = document_index(reader->importer, json_object_get(object, "id"), "its id");
    uint32_t *index = map_at(&reader->by_id, id, 0);
    if (*index != MAP_ABSENT)
        importer_fail(reader->importer, "the id %u is used twice", id);
    *index = (uint32_t)reader->nodes.count;
    array_push(&reader->nodes, (struct node){.object = object, .id = id, .parent = parent});
}

/* Node 0 after a failure. */
static uint32_t find_node(const struct cpuprofile *reader, const json_t *value)
{
    uint32_t id = document_index(reader->importer, value, "a node's id");
    uint32_t index = map_get(&reader->by_id, id, 0);
    return index != MAP_ABSENT ? index
                               : importer_fail(reader->importer, "no node has the id %u", id);
}

static void adopt(struct cpuprofile *reader, uint32_t parent, uint32_t child)
{
    struct node *node = &reader->nodes.items[child];
    if (node->parent != NO_NODE && node->parent != parent)
        importer_fail(reader->importer, "the node with id %u has two parents", node->id);
    node->parent = parent;
}

static void link_nodes(struct cpuprofile *reader)
{
    for (uint32_t i = 0; i < reader->nodes.count && !reader->importer->failed; i++) {
        const json_t *object = reader->nodes.items[i].object;
        const json_t *children = json_object_get(object, "children");
        reader->importer->place = i;
        if (children)
            document_array(reader->importer, object, "children");
        if (json_object_get(object, "parent"))
            adopt(reader, find_node(reader, json_object_get(object, "parent")), i);
        for (size_t j = 0; j < json_array_size(children); j++) {
            const json_t *child = json_array_get(children, j);
            if (json_is_object(child))
                add_node(reader, child, i);
            else
                adopt(reader, i, find_node(reader, child));
        }
    }
}

static const json_t *frame_of(const struct node *node)
{
    const json_t *frame = json_object_get(node->object, "callFrame");
    return frame ? frame : node->object;
}

static bool is_named(const struct node *node, const char *name)
{
    return strcmp(document_string(frame_of(node), "functionName"), name) == 0;
}

/* A line of 0 stands for the function's first. */
static uint32_t stack_at_line(struct cpuprofile *reader, struct node *node, uint32_t line)
{
    const json_t *frame = frame_of(node);
    if (!json_is_string(json_object_get(frame, "functionName")))
        return importer_fail(reader->importer, "the node with id %u has no functionName", node->id);
    if (node->parent == NO_NODE && is_named(node, "(root)"))
        return 0;
    if (!node->file) {
        char *path = path_from_url(memory_copy_string(document_string(frame, "url")));
        node->file = names_raw(&reader->importer->profile->code.names, path, strlen(path));
        free(path);
    }
    struct source_frame source = {
        .name = is_named(node, "") ? "(anonymous)" : document_string(frame, "functionName"),
        .file = node->file,
        .is_lasting = true,
        .declared_line = document_line(frame, "lineNumber", frame == node->object),
        .line = line};
    uint32_t callers = node->parent == NO_NODE ? 0 : reader->nodes.items[node->parent].stack;
    return importer_stack(reader->importer, callers,
                          importer_location(reader->importer, &source, 1));
}

static void find_stack(struct cpuprofile *reader, uint32_t index)
{
    struct node *nodes = reader->nodes.items;
    reader->importer->place = index;
    for (; index != NO_NODE && !nodes[index].has_stack; index = nodes[index].parent) {
        if (nodes[index].is_visited) {
            importer_fail(reader->importer, "the node with id %u is in a cycle", nodes[index].id);
            return;
        }
        nodes[index].is_visited = true;
        array_push(&reader->path, index);
    }
    while (reader->path.count) {
        struct node *node = &nodes[reader->path.items[--reader->path.count]];
        node->stack = stack_at_line(reader, node, 0);
        node->has_stack = true;
    }
}

/* A node says how many of its samples fell on each line, but not which. They are dealt in turn. */
static uint32_t next_sampled_stack(struct cpuprofile *reader, struct node *node)
{
    if (node->ticks_left < 1) {
        const json_t *lines = json_object_get(node->object, "positionTicks");
        const json_t *line = json_array_get(lines, node->next_line);
        if (!line)
            return node->stack;
        node->next_line++;
        node->ticks_left = json_number_value(json_object_get(line, "ticks"));
        node->line_stack = stack_at_line(reader, node, document_line(line, "line", 1));
    }
    node->ticks_left--;
    return node->line_stack;
}

static void add_cost(struct cpuprofile *reader, struct node *node, struct source_cost cost)
{
    bool is_idle = is_named(node, "(idle)");
    cost.type = is_idle ? TYPE_WALL : TYPE_CPU;
    cost.is_in_wall = !is_idle;
    cost.stack = cost.is_timed ? next_sampled_stack(reader, node) : node->stack;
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
        uint32_t node = i ? find_node(reader, json_array_get(samples, i - 1)) : 0;
        if (i && reader->nodes.items && !importer->failed)
            add_cost(reader, &reader->nodes.items[node],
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
    for (size_t i = 0; i < reader->nodes.count; i++)
        total += json_number_value(json_object_get(reader->nodes.items[i].object, "hitCount"));
    reader->importer->duration_us = duration_us;
    for (size_t i = 0; i < reader->nodes.count && total > 0; i++) {
        struct node *node = &reader->nodes.items[i];
        double hits = json_number_value(json_object_get(node->object, "hitCount"));
        add_cost(reader, node,
                 (struct source_cost){.amount = duration_us * hits / total, .samples = hits});
    }
}

static void read_root(struct cpuprofile *reader, const json_t *root)
{
    struct importer *importer = reader->importer;
    const json_t *head = json_object_get(root, "head");
    const json_t *nodes = head ? NULL : document_array(importer, root, "nodes");
    double unit_us = head ? SECOND_US : 1;
    double start_us =
        unit_us * document_number(importer, json_object_get(root, "startTime"), "\"startTime\"");
    double end_us =
        unit_us * document_number(importer, json_object_get(root, "endTime"), "\"endTime\"");
    importer->place_noun = "node";
    if (head)
        add_node(reader, head, NO_NODE);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        add_node(reader, json_array_get(nodes, i), NO_NODE);
    link_nodes(reader);
    for (uint32_t i = 0; i < reader->nodes.count && !importer->failed; i++)
        find_stack(reader, i);
    importer->place_noun = NULL;
    importer_hold(importer, TYPE_CPU);
    if (importer->failed)
        return;
    if (json_object_get(root, "samples"))
        read_samples(reader, root, start_us, end_us);
    else
        read_hits(reader, end_us - start_us);
}

bool cpuprofile_read(struct importer *importer, struct text_file *file)
{
    json_t *root = document_parse(importer, file);
    struct cpuprofile reader = {.importer = importer};
    read_root(&reader, root);
    array_free(&reader.nodes);
    array_free(&reader.path);
    map_free(&reader.by_id);
    json_decref(root);
    return !importer->failed;
}
