#include "recording/own_symbols.h"

#include "base/memory.h"
#include "profile/generated.h"
#include "recording/common_fields.h"

#include <stdlib.h>

enum { MAX_SYMBOL_BYTES = WIRE_CHUNK_MAX_BYTES / 2 };

static bool was_read(enum module_symbols symbols)
{
    return symbols >= MODULE_HAS_LINES && symbols <= MODULE_STRIPPED;
}

static void write_symbol_module(struct encoder *out, const struct module *module)
{
    encoder_number(out, module->flags);
    encoder_number(out, module->symbols);
    field_write_module(out, module);
    if (module->obstacle)
        encoder_number(out, module->obstacle);
    encoder_record(out, OWN_SYMBOL_MODULE);
}

uint32_t own_read_symbol_module(struct profile *profile, struct cursor *in)
{
    uint32_t flags = cursor_u32(in);
    enum module_symbols symbols = cursor_at_most(in, MODULE_STRIPPED);
    uint32_t index = field_read_module(profile, in, flags);
    struct module *module = &profile->code.modules.items[index];
    uint64_t obstacle = cursor_has_more(in) ? cursor_number(in) : DEBUG_NO_OBSTACLE;
    if (index && (!was_read(module->symbols) || symbols < module->symbols)) {
        module->symbols = symbols;
        module->obstacle = obstacle < DEBUG_OBSTACLES ? obstacle : DEBUG_NO_OBSTACLE;
    }
    return index;
}

static void write_symbol(struct encoder *out, const struct code *code,
                         const struct location *location)
{
    encoder_number(out, location->address);
    encoder_number(out, location->is_data);
    struct encoder frames = {0};
    struct encoder variants = {0};
    bool has_variant = false;
    size_t count = 0;
    for (; count < location->frame_count &&
           frames.fields.length + variants.fields.length < MAX_SYMBOL_BYTES;
         count++) {
        const struct frame *frame = &code->frames.items[location->first_frame + count];
        const struct function *function = &code->functions.items[frame->function];
        encoder_number(&frames, function->kind == FUNCTION_UNNAMED);
        char *name = code_bare_name(function);
        encoder_string(&frames, name);
        free(name);
        encoder_string(&frames, function->file);
        encoder_number(&frames, function->line);
        encoder_string(&frames, frame->file);
        encoder_number(&frames, frame->line);
        encoder_string(&variants, function->variant);
        has_variant |= *function->variant != '\0';
    }
    encoder_number(out, count);
    text_add_bytes(&out->fields, frames.fields.bytes, frames.fields.length);
    if (location->tier || has_variant)
        encoder_number(out, location->tier);
    if (has_variant)
        text_add_bytes(&out->fields, variants.fields.bytes, variants.fields.length);
    encoder_record(out, OWN_SYMBOL);
    encoder_free(&variants);
    encoder_free(&frames);
}

static int compare_by_module(const void *left, const void *right, void *context)
{
    const struct location *locations = context;
    const struct location *first = &locations[*(const uint32_t *)left];
    const struct location *second = &locations[*(const uint32_t *)right];
    return first->module != second->module ? COMPARE(first->module, second->module)
                                           : COMPARE(first->address, second->address);
}

void own_write_symbols(struct encoder *out, struct code *code)
{
    uint32_t *pending = memory_zeroed(code->locations.count, sizeof *pending);
    size_t count = 0;
    for (uint32_t i = 1; i < code->locations.count; i++) {
        const struct location *location = &code->locations.items[i];
        if (!location->is_stored && location->frame_count &&
            was_read(code->modules.items[location->module].symbols))
            pending[count++] = i;
    }
    qsort_r(pending, count, sizeof *pending, compare_by_module, code->locations.items);

    uint32_t module = 0;
    for (size_t i = 0; i < count; i++) {
        struct location *location = &code->locations.items[pending[i]];
        if (location->module != module || !out->payload.length)
            write_symbol_module(out, &code->modules.items[location->module]);
        module = location->module;
        write_symbol(out, code, location);
        location->is_stored = true;
        encoder_chunk_if_full(out);
    }
    encoder_chunk(out, 0);
    free(pending);
}

void own_read_symbol(struct profile *profile, struct cursor *in, uint32_t module, bool replaces)
{
    struct code *code = &profile->code;
    uint64_t address = cursor_number(in);
    bool is_data = cursor_at_most(in, 1);
    uint64_t count = cursor_at_most(in, LOCATION_MAX_FRAMES);
    if (!module || !count)
        cursor_fail(in);
    if (in->failed)
        return;
    uint32_t location = code_location(code, module, address, is_data);
    if (!replaces && code->locations.items[location].is_stored)
        return;
    struct function functions[LOCATION_MAX_FRAMES];
    struct frame frames[LOCATION_MAX_FRAMES];
    for (size_t i = 0; i < count; i++) {
        struct function *function = &functions[i];
        *function = (struct function){.module = module};
        if (generated_owns(&code->modules.items[module]))
            *function = (struct function){.language = LANGUAGE_JIT};
        function->kind = cursor_at_most(in, 1) ? FUNCTION_UNNAMED : FUNCTION_NAMED;
        function->name = field_read_name(profile, in);
        function->file = field_read_name(profile, in);
        function->line = cursor_u32(in);
        frames[i].file = field_read_name(profile, in);
        frames[i].line = cursor_u32(in);
    }
    uint64_t tier = cursor_has_more(in) ? cursor_number(in) : TIER_UNKNOWN;
    for (size_t i = 0; i < count && cursor_has_more(in); i++)
        functions[i].variant = field_read_name(profile, in);
    code->locations.items[location].frame_count = 0;
    for (size_t i = 0; i < count && !in->failed; i++)
        code_add_frame(code, location, code_function(code, functions[i]), frames[i].file,
                       frames[i].line);
    code->locations.items[location].tier = tier < TIERS ? (uint8_t)tier : TIER_UNKNOWN;
    code->locations.items[location].is_stored = !in->failed;
}
