#include "stream/definitions.h"

#include <string.h>

#include "base/maps.h"
#include "base/text.h"
#include "python/functions.h"
#include "python/stack.h"
#include "sample/heap_stack.h"
#include "sample/label_names.h"
#include "stream/writer.h"
#include "unwind/debug_frame.h"
#include "unwind/module.h"

/* The stacks of CPU and wall samples never stop changing, so their table starts over when full. */
enum { TIME_CHAIN_BITS = 12, TIME_STACK_NODES = 24576 };

/* The two tables share the stream's ids: odd ones are the heap's. */
enum stack_table { TIME_TABLE, HEAP_TABLE, TABLES };

/* Counts checkpoints, on through forks, since a child inherits the marks. */
static uint32_t checkpoint;
static struct stacks time_stacks;

bool definitions_init(void)
{
    return stacks_init(&time_stacks, TIME_CHAIN_BITS, TIME_STACK_NODES);
}

void definitions_reset(void)
{
    stacks_reset(&time_stacks);
}

void definitions_forget_sent(void)
{
    checkpoint++;
}

struct path_search {
    uintptr_t address;
    char path[PATH_BYTES];
};

static bool find_path(const struct mapping *mapping, void *context)
{
    struct path_search *search = context;
    if (mapping->end <= search->address)
        return true;
    if (mapping->start <= search->address && mapping->path[0] == '/')
        text_format(search->path, sizeof search->path, "%s", mapping->path);
    return false;
}

/* The loader has no name for the program. For a library it may have a relative one, or that of a
 * descriptor. */
static const char *path_of(const struct module *module)
{
    static const char deleted[] = " (deleted)";
    static struct path_search search;
    if (module->path_is_sure || !module_is_loaded(module, MODULE_MAY_VANISH))
        return module->path;
    search.address = module->range.start;
    text_format(search.path, sizeof search.path, "%s", module->path);
    maps_walk(find_path, &search);
    size_t length = strlen(search.path);
    if (length > strlen(deleted) && strcmp(search.path + length - strlen(deleted), deleted) == 0)
        search.path[length - strlen(deleted)] = '\0';
    return search.path;
}

struct wire_place definitions_place(uint64_t frame)
{
    struct module *module = module_by_id(frame_module_id(frame));
    if (!module)
        return (struct wire_place){0, frame_address(frame)};
    if (module->lacks_rules)
        debug_frame_load(module, UNWIND_IN_HELPER);
    if (module->sent_in != checkpoint) {
        module->sent_in = checkpoint;
        struct chunk *out = writer_begin_record(WIRE_MODULE);
        chunk_add_number(out, module->id);
        chunk_add_number(out, module->flags);
        chunk_add_number(out, module->bias);
        chunk_add_number(out, module->range.start);
        chunk_add_number(out, module->range.end);
        chunk_add_bytes(out, module->build_id, module->build_id_bytes);
        chunk_add_text(out, path_of(module));
        writer_end_record();
    }
    return (struct wire_place){module->id, frame_address(frame) - module->bias};
}

static uint32_t wire_id(enum stack_table table, uint32_t id)
{
    return id <= WIRE_STACK_CUT ? id : id * TABLES + table;
}

static void write_frame(uint32_t id, uint32_t parent, uint64_t frame)
{
    struct wire_place place = definitions_place(frame);
    struct chunk *out = writer_begin_record(WIRE_FRAME);
    chunk_add_number(out, id);
    chunk_add_number(out, parent);
    chunk_add_number(out, place.module_id);
    chunk_add_number(out, place.address);
    writer_end_record();
}

static void write_label(uint32_t id, uint32_t parent, uint64_t frame)
{
    uint32_t label = (uint32_t)frame_address(frame);
    const struct label_name *name = label == LABEL_PAUSED ? NULL : label_names_get(label);
    bool is_tag = name && name->owner != LABEL_OF_SPANS;
    struct chunk *out = writer_begin_record(WIRE_LABEL);
    chunk_add_number(out, id);
    chunk_add_number(out, parent);
    chunk_add_number(out, is_tag ? WIRE_LABEL_TAG : name ? WIRE_LABEL_SPAN : WIRE_LABEL_PAUSED);
    chunk_add_text(out, is_tag ? label_names_get(name->owner)->text : "");
    chunk_add_text(out, name ? name->text : "");
    writer_end_record();
}

static void write_python_frame(uint32_t id, uint32_t parent, uint64_t frame)
{
    uint32_t function_id = python_frame_function(frame);
    struct python_function *function = python_functions_get(function_id);
    /* Only a thread that stood still for a second within a sample can outlast the id. */
    if (!function) {
        write_frame(id, parent, 0);
        return;
    }
    if (function->sent_in != checkpoint) {
        function->sent_in = checkpoint;
        struct chunk *out = writer_begin_record(WIRE_SCRIPT_FUNCTION);
        chunk_add_number(out, function_id);
        chunk_add_number(out, WIRE_LANGUAGE_PYTHON);
        chunk_add_text(out, function->name);
        chunk_add_text(out, function->file);
        chunk_add_number(out, function->first_line);
        writer_end_record();
    }
    struct chunk *out = writer_begin_record(WIRE_SCRIPT_FRAME);
    chunk_add_number(out, id);
    chunk_add_number(out, parent);
    chunk_add_number(out, function_id);
    chunk_add_number(out, python_function_line(function, frame % (1 << PYTHON_INSTRUCTION_BITS)));
    writer_end_record();
}

static void write_node(uint32_t id, uint32_t parent, uint64_t frame)
{
    if (frame_is_label(frame))
        write_label(id, parent, frame);
    else if (frame_is_python(frame))
        write_python_frame(id, parent, frame);
    else
        write_frame(id, parent, frame);
}

static uint32_t define_stack(enum stack_table table, uint32_t leaf)
{
    static uint32_t unsent[STACKS_MAX_DEPTH];
    struct stacks *stacks = table == HEAP_TABLE ? &heap_stacks : &time_stacks;
    size_t count = 0;
    for (uint32_t id = leaf; id > WIRE_STACK_CUT && count < LENGTH_OF(unsent) &&
                             stacks_node(stacks, id)->sent_in != checkpoint;
         id = stacks_node(stacks, id)->parent)
        unsent[count++] = id;

    while (count > 0) {
        struct stack_node *node = stacks_node(stacks, unsent[--count]);
        write_node(wire_id(table, unsent[count]), wire_id(table, node->parent), node->frame);
        node->sent_in = checkpoint;
    }
    return wire_id(table, leaf);
}

uint32_t definitions_stack_of_frames(const uint64_t *frames, uint32_t depth, bool cut,
                                     const struct labels *labels)
{
    if (stacks_nearly_full(&time_stacks))
        stacks_reset(&time_stacks);
    uint32_t stack = stacks_intern(&time_stacks, frames, depth, cut);
    return define_stack(TIME_TABLE, labels_add_to_stack(labels, &time_stacks, stack));
}

uint32_t definitions_stack_of_heap(uint32_t heap_stack)
{
    return define_stack(HEAP_TABLE, heap_stack);
}
