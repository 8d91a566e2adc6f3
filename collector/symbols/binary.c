#include "symbols/binary.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/strings.h"
#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/symbol_table.h"
#include "symbols/unwind_table.h"

struct binary {
    struct elf_file file;
    struct elf_file debug_file;
    struct elf_file shared_file;
    struct debug_info *debug_info;
    struct symbol_table table;
    struct unwind_table unwind_table;
    enum module_symbols symbols;
    enum debug_obstacle obstacle;
    struct misses misses;
};

/* Without the file that holds the rest of its entries, the DWARF is left unread. */
static struct debug_info *read_debug_info(struct binary *binary, const struct elf_file *file,
                                          const struct module *module, const struct search *search)
{
    struct debug_info *info = debug_info_new(file);
    if (!info) {
        binary->obstacle = elf_file_needs_zstd(file) ? DEBUG_ZSTD : binary->obstacle;
        return NULL;
    }
    char *build_id;
    struct module shared = {.raw_path = debug_info_shared_path(info, &build_id),
                            .name = module->name};
    shared.build_id = build_id;
    if (shared.raw_path &&
        !(locate_shared_file(&binary->shared_file, file, &shared, search, &binary->misses) &&
          debug_info_use_shared(info, &binary->shared_file))) {
        debug_info_free(info);
        elf_file_close(&binary->shared_file);
        binary->obstacle = DEBUG_LACKS_SHARED;
        info = NULL;
    }
    free(build_id);
    return info;
}

static enum debug_obstacle find_obstacle(const struct binary *binary, const struct module *module,
                                         const struct search *search)
{
    if (!binary->debug_info) {
        bool is_apart = !binary->obstacle && elf_file_names_debug_file(&binary->file);
        return is_apart ? DEBUG_APART : binary->obstacle;
    }
    if (!debug_info_lacks_split_units(binary->debug_info))
        return DEBUG_NO_OBSTACLE;
    struct elf_file package;
    char *path = memory_format("%s.dwp", module->raw_path);
    bool has_package = locate_path(&package, path, search);
    elf_file_close(&package);
    free(path);
    return has_package ? DEBUG_IN_PACKAGE : DEBUG_LACKS_OBJECTS;
}

struct binary *binary_open(const struct module *module, const struct search *search)
{
    struct binary *binary = memory_zeroed(1, sizeof *binary);
    locate_binary(&binary->file, module, search, &binary->misses);
    binary->debug_info = read_debug_info(binary, &binary->file, module, search);
    if (!binary->debug_info &&
        locate_debug_file(&binary->debug_file, &binary->file, module, search, &binary->misses))
        binary->debug_info = read_debug_info(binary, &binary->debug_file, module, search);
    symbol_table_load(&binary->table, &binary->file, &binary->debug_file);
    unwind_table_load(&binary->unwind_table, &binary->file);

    binary->obstacle = find_obstacle(binary, module, search);
    if (binary->debug_info)
        binary->symbols = MODULE_HAS_LINES;
    else if (binary->table.is_full)
        binary->symbols = MODULE_HAS_NAMES;
    else if (binary->file.elf)
        binary->symbols = MODULE_STRIPPED;
    else
        binary->symbols = binary->misses.has_other_build ? MODULE_REPLACED : MODULE_MISSING;
    if (binary->file.elf)
        elf_file_detach(&binary->file);
    if (binary->debug_file.elf)
        elf_file_detach(&binary->debug_file);
    if (binary->shared_file.elf)
        elf_file_detach(&binary->shared_file);
    return binary;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    symbol_table_free(&binary->table);
    debug_info_free(binary->debug_info);
    elf_file_close(&binary->shared_file);
    elf_file_close(&binary->debug_file);
    elf_file_close(&binary->file);
    free(binary->misses.damaged_path);
    free(binary);
}

enum module_symbols binary_symbols(const struct binary *binary)
{
    return binary->symbols;
}

enum debug_obstacle binary_obstacle(const struct binary *binary)
{
    return binary->obstacle;
}

const char *binary_damaged_path(const struct binary *binary)
{
    return binary->debug_info ? NULL : binary->misses.damaged_path;
}

static char *full_path(struct source_place place)
{
    const char *file = place.file ? place.file : "";
    while (string_starts_with(file, "./"))
        file += 2;
    if (*file && *file != '/' && place.folder && *place.folder == '/')
        return memory_format("%s/%s", place.folder, file);
    return memory_copy_string(file);
}

static void add_frame(struct code *code, uint32_t location, struct function function,
                      const struct source_frame *source)
{
    char *declared_file = full_path(source->declared.file ? source->declared : source->running);
    char *running_file = full_path(source->running);
    function.file = declared_file;
    function.line = source->declared.line;
    function.module = code->locations.items[location].module;
    code_add_frame(code, location, code_function(code, function), running_file,
                   source->running.line);
    free(running_file);
    free(declared_file);
}

static void add_named_frame(struct code *code, uint32_t location, const char *symbol,
                            const char *suffix, const struct source_frame *source)
{
    char *demangled = demangle(symbol);
    char *name = memory_format("%s%s", demangled, suffix);
    char *variant = source->entry
                        ? memory_format(VARIANT_OF_PLACE "entry 0x%" PRIx64, source->entry)
                    : source->variant ? memory_copy_string(source->variant)
                                      : demangle_arguments(symbol);
    add_frame(code, location, (struct function){.name = name, .variant = variant}, source);
    free(variant);
    free(name);
    free(demangled);
}

/* NULL when nothing names the code; *start is then the best guess at its function. */
static const char *find_function(const struct binary *binary, uint64_t address,
                                 const char *debug_name, uint64_t *start)
{
    const struct symbol_table *table = &binary->table;
    const char *symbol = symbol_table_find(table, &table->functions, address);
    if (!symbol)
        symbol = debug_name;
    /* Assembly often gives a symbol no size; the unwind table then tells how far it reaches. */
    if (!symbol && unwind_table_find(&binary->unwind_table, address, start)) {
        const struct range *range = ranges_find(&table->functions, *start);
        if (range && range->start == *start && range->end == *start + 1)
            symbol = table->names.items[range->item];
    }
    return symbol;
}

void binary_name_location(struct binary *binary, struct code *code, uint32_t location)
{
    const struct symbol_table *table = &binary->table;
    struct location *place = &code->locations.items[location];
    struct source_frame frames[LOCATION_MAX_FRAMES];
    frames[0] = (struct source_frame){0};
    size_t count = 0;
    uint64_t start = place->address;
    const char *stub = NULL;
    const char *symbol;
    if (place->is_data) {
        symbol = symbol_table_find(table, &table->variables, start);
    } else {
        count = debug_info_frames(binary->debug_info, place->address, frames, LENGTH_OF(frames));
        stub = symbol_table_find(table, &table->stubs, start);
        symbol = stub ? stub : find_function(binary, place->address, frames[0].name, &start);
    }

    place->frame_count = 0;
    place->is_stored = false;
    if (symbol) {
        add_named_frame(code, location, symbol, stub ? "@plt" : "", &frames[0]);
    } else {
        char *name = memory_format("%s+0x%" PRIx64, code->modules.items[place->module].name, start);
        add_frame(code, location, (struct function){.name = name, .kind = FUNCTION_UNNAMED},
                  &frames[0]);
        free(name);
    }
    for (size_t i = 1; i < count; i++) {
        symbol =
            frames[i].copy ? symbol_table_find(table, &table->functions, frames[i].copy) : NULL;
        if (symbol || frames[i].name)
            add_named_frame(code, location, symbol ? symbol : frames[i].name, "", &frames[i]);
    }
}
