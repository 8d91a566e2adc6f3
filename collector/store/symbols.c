#include "store/symbols.h"

#include "base/memory.h"
#include "ingest/inquiry.h"
#include "profile/generated.h"
#include "symbols/jit.h"

/* Past either, it starts again, so that the binaries of old releases are let go. */
enum { MOST_MODULES = 256, MOST_LOCATIONS = 1 << 18 };

static void copy_frames(struct code *code, uint32_t location, const struct code *known,
                        uint32_t known_location)
{
    const struct location *named = &known->locations.items[known_location];
    uint32_t module = code->locations.items[location].module;
    enum module_symbols found = known->modules.items[named->module].symbols;
    enum module_symbols *had = &code->modules.items[module].symbols;
    if (module && (*had == MODULE_UNREAD || found < *had)) {
        *had = found;
        code->modules.items[module].obstacle = known->modules.items[named->module].obstacle;
    }
    for (size_t i = 0; i < named->frame_count; i++) {
        const struct frame *frame = &known->frames.items[named->first_frame + i];
        struct function function = known->functions.items[frame->function];
        function.module = function.module ? module : 0;
        code_add_frame(code, location, code_function(code, function), frame->file, frame->line);
    }
}

static void name_generated(struct profile *profile)
{
    struct roots roots = {.profile = profile};
    struct jit *jit = jit_new(profile, &roots);
    jit_resolve(jit);
    jit_free(jit);
    roots_free(&roots);
}

void store_symbols_remove_maps(struct profile *profile)
{
    for (size_t i = 1; i < profile->code.modules.count; i++) {
        struct generator *generator = &profile->code.modules.items[i].generator;
        if (!process_is_gone(&profile->processes.items[generator->process]))
            generator->process = 0;
    }
    struct roots roots = {.profile = profile};
    struct jit *jit = jit_new(profile, &roots);
    jit_own_maps(jit);
    jit_follow(jit);
    jit_free(jit);
    roots_free(&roots);
}

/* A module's path means a file in the root of a process that loaded it. */
static uint32_t add_loader(struct profile *known, const struct process *loader)
{
    uint32_t index = profile_add_process(known, loader->own_pid);
    struct process *twin = &known->processes.items[index];
    twin->pid_namespace = loader->pid_namespace;
    twin->uid = loader->uid;
    twin->ending = loader->ending;
    return index;
}

/* The next profile has processes of its own, and no container's mounts are held until then. */
static void forget_loaders(struct store_symbols *names)
{
    symbols_forget_processes(names->symbols);
    names->known->processes.count = 1;
    for (size_t i = 0; i < names->known->code.modules.count; i++)
        names->known->code.modules.items[i].process = 0;
}

void store_symbols_resolve(struct store_symbols *names, struct profile *profile)
{
    struct code *code = &profile->code;
    name_generated(profile);
    if (names->known && (names->known->code.modules.count > MOST_MODULES ||
                         names->known->code.locations.count > MOST_LOCATIONS))
        store_symbols_free(names);
    if (!names->known) {
        names->known = profile_new();
        names->symbols = symbols_new(names->known, getenv(SYMBOL_PATH_VARIABLE));
        symbols_use_lender(names->symbols,
                           (struct lender){inquiry_borrow_binary, getenv("PROF_DIR")});
    }
    struct code *known = &names->known->code;
    size_t known_count = known->locations.count;
    uint32_t *twins = memory_zeroed(code->locations.count, sizeof *twins);
    for (size_t i = 1; i < code->locations.count; i++) {
        const struct location *location = &code->locations.items[i];
        const struct module *module = &code->modules.items[location->module];
        if (location->frame_count)
            continue;
        uint32_t twin = location->module && !generated_owns(module)
                            ? code_module(known, module->raw_path, module->build_id, module->flags)
                            : 0;
        if (twin && !known->modules.items[twin].process)
            known->modules.items[twin].process =
                add_loader(names->known, &profile->processes.items[module->process]);
        twins[i] = code_location(known, twin, twin ? location->address : 0, location->is_data);
    }
    if (known->locations.count > known_count) {
        symbols_prepare(names->symbols);
        symbols_resolve(names->symbols);
    }
    for (uint32_t i = 1; i < code->locations.count; i++) {
        if (twins[i])
            copy_frames(code, i, known, twins[i]);
    }
    forget_loaders(names);
    free(twins);
}

void store_symbols_free(struct store_symbols *names)
{
    symbols_free(names->symbols);
    profile_free(names->known);
    *names = (struct store_symbols){0};
}
