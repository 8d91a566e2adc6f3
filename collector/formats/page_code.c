#include "formats/page_code.h"

#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/strings.h"
#include "formats/json_parts.h"
#include "profile/package.h"

const char *const page_kind_names[PAGE_KINDS] = {"application", "system", "wait", "other"};

static const struct page_column module_columns[] = {
    {"name", PAGE_DELTA}, {"path", PAGE_DELTA}, {"buildId", PAGE_DELTA}, {"symbols", PAGE_PLAIN}};
static const struct page_column function_columns[] = {
    {"name", PAGE_DELTA},     {"file", PAGE_PLAIN},    {"line", PAGE_PLAIN},
    {"module", PAGE_PLAIN},   {"kind", PAGE_PLAIN},    {"key", PAGE_PLAIN},
    {"language", PAGE_PLAIN}, {"isGroup", PAGE_PLAIN}, {"isPackaged", PAGE_PLAIN}};
static const struct page_column frame_columns[] = {
    {"function", PAGE_DELTA}, {"file", PAGE_PLAIN}, {"line", PAGE_PLAIN}, {"inlined", PAGE_PLAIN}};
static const struct page_column stack_columns[] = {{"parent", PAGE_DELTA}, {"frame", PAGE_PLAIN}};

struct page_code {
    struct page_pack *pack;
    const struct code *code;
    struct page_table *modules;
    struct page_table *functions;
    struct page_table *frames;
    struct page_table *stacks;
    struct map module_rows;
    struct map function_rows;
    struct map frame_rows;
    struct map call_rows;  /* By parent row and frame row. */
    struct map stack_rows; /* By root row and the profile's stack. */
    ARRAY(uint32_t) pending;
    ARRAY(struct frame) lines;
};

enum page_kind page_kind_of(const struct function *function)
{
    if (function->kind == FUNCTION_LABEL)
        return string_starts_with(function->name, "[wait") ? PAGE_WAIT : PAGE_OTHER;
    if (function->kind == FUNCTION_GROUP)
        return PAGE_OTHER;
    return function->is_system ? PAGE_SYSTEM : PAGE_APPLICATION;
}

struct page_code *page_code_new(struct page_pack *pack, const struct code *code)
{
    struct page_code *tables = memory_zeroed(1, sizeof *tables);
    *tables = (struct page_code){
        .pack = pack,
        .code = code,
        .modules = page_pack_table(pack, "modules", module_columns, LENGTH_OF(module_columns)),
        .functions =
            page_pack_table(pack, "functions", function_columns, LENGTH_OF(function_columns)),
        .frames = page_pack_table(pack, "frames", frame_columns, LENGTH_OF(frame_columns)),
        .stacks = page_pack_table(pack, "stacks", stack_columns, LENGTH_OF(stack_columns))};
    page_table_add_blank(tables->modules);
    page_table_add_blank(tables->functions);
    page_table_add_blank(tables->frames);
    page_table_add_blank(tables->stacks);
    json_t *kinds = memory_checked(json_array());
    for (size_t kind = 0; kind < PAGE_KINDS; kind++)
        json_array_append_new(kinds, json_string(page_kind_names[kind]));
    page_pack_set(pack, "kinds", kinds);
    return tables;
}

void page_code_free(struct page_code *tables)
{
    if (!tables)
        return;
    map_free(&tables->module_rows);
    map_free(&tables->function_rows);
    map_free(&tables->frame_rows);
    map_free(&tables->call_rows);
    map_free(&tables->stack_rows);
    array_free(&tables->pending);
    array_free(&tables->lines);
    free(tables);
}

static uint32_t module_row(struct page_code *tables, uint32_t index)
{
    if (!index)
        return 0;
    uint32_t *row = map_at(&tables->module_rows, index, 0);
    if (*row == MAP_ABSENT) {
        const struct module *module = &tables->code->modules.items[index];
        int64_t name = page_pack_string(tables->pack, module->name);
        int64_t path = page_pack_string(tables->pack, module->path);
        int64_t build_id = page_pack_string(tables->pack, module->build_id);
        *row = page_table_add(tables->modules, name, path, build_id, module->symbols);
    }
    return *row;
}

uint32_t page_key_of(const struct code *code, const struct function *function)
{
    const char *parts[] = {function->name, function->file,
                           code->modules.items[function->module].path};
    uLong key = 0;
    for (size_t i = 0; i < LENGTH_OF(parts); i++)
        key = crc32_z(key, (const Bytef *)parts[i], strlen(parts[i]) + 1);
    return (uint32_t)key;
}

uint32_t page_code_function(struct page_code *tables, const struct function *function)
{
    uint32_t *row = map_at(&tables->function_rows, (uintptr_t)function, 0);
    if (*row == MAP_ABSENT) {
        int64_t name = page_pack_string(tables->pack, function->name);
        int64_t file = page_pack_string(tables->pack, function->file);
        int64_t language = page_pack_string(tables->pack, json_language_names[function->language]);
        *row = page_table_add(
            tables->functions, name, file, function->line, module_row(tables, function->module),
            page_kind_of(function), page_key_of(tables->code, function), language,
            function->kind == FUNCTION_GROUP, package_holds(tables->code, function));
    }
    return *row;
}

static uint32_t frame_row(struct page_code *tables, const struct function *function,
                          const char *file, uint32_t line, bool is_inlined)
{
    uint32_t function_row = page_code_function(tables, function);
    int64_t file_row = page_pack_string(tables->pack, file);
    uint32_t *row = map_at(&tables->frame_rows, map_pair(function_row, line),
                           (uint32_t)file_row << 1 | is_inlined);
    if (*row == MAP_ABSENT) {
        *row = page_table_add(tables->frames, function_row, file_row, line, is_inlined);
        if (*file && line)
            array_push(&tables->lines, (struct frame){file, line, function_row});
    }
    return *row;
}

const struct frame *page_code_lines(const struct page_code *tables, size_t *count)
{
    *count = tables->lines.count;
    return tables->lines.items;
}

static uint32_t call_row(struct page_code *tables, uint32_t parent, uint32_t frame)
{
    uint32_t *row = map_at(&tables->call_rows, parent, frame);
    if (*row == MAP_ABSENT)
        *row = page_table_add(tables->stacks, parent, frame);
    return *row;
}

uint32_t page_code_call(struct page_code *tables, uint32_t parent, const struct function *function,
                        bool is_inlined)
{
    return call_row(tables, parent, frame_row(tables, function, "", 0, is_inlined));
}

uint32_t *page_code_fold(struct page_code *tables, const struct fold *fold)
{
    uint32_t *rows = memory_zeroed(fold->nodes.count, sizeof *rows);
    for (size_t i = 1; i < fold->nodes.count; i++) {
        const struct fold_node *node = &fold->nodes.items[i];
        const struct function *function = &fold->functions.items[node->function].function;
        rows[i] = page_code_call(tables, rows[node->parent], function, node->is_inlined);
    }
    return rows;
}

static uint32_t call_location(struct page_code *tables, uint32_t row, uint32_t index)
{
    const struct code *code = tables->code;
    const struct location *location = &code->locations.items[index];
    for (uint32_t i = 0; i < location->frame_count; i++) {
        const struct frame *frame = &code->frames.items[location->first_frame + i];
        const struct function *function = &code->functions.items[frame->function];
        row = call_row(tables, row, frame_row(tables, function, frame->file, frame->line, i > 0));
    }
    return row;
}

uint32_t page_code_stack(struct page_code *tables, uint32_t root, uint32_t stack)
{
    const struct stack *stacks = tables->code->stacks.items;
    uint32_t row = root;
    for (; stack; stack = stacks[stack].parent) {
        uint32_t known = map_get(&tables->stack_rows, root, stack);
        if (known != MAP_ABSENT) {
            row = known;
            break;
        }
        array_push(&tables->pending, stack);
    }
    while (tables->pending.count) {
        stack = tables->pending.items[--tables->pending.count];
        row = call_location(tables, row, stacks[stack].location);
        *map_at(&tables->stack_rows, root, stack) = row;
    }
    return row;
}
