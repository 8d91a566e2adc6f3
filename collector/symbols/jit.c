#include "symbols/jit.h"

#include "base/clock.h"
#include "base/memory.h"
#include "profile/generated.h"
#include "symbols/perf_map_file.h"

enum {
    MAX_HELD_FILES = 128, /* The rest are opened only to be read once. */
    REST_PER_WORK = 20    /* Following takes at most this part of the time. */
};

struct source {
    uint32_t module;
    ARRAY(uint32_t) unnamed; /* Locations. */
    size_t tried_count;      /* How many of them the map lacked when it was last read. */
    struct perf_map_file file;
    bool is_released; /* Its process has gone, and its map was read to the end. */
};

struct jit {
    struct profile *profile;
    struct roots *roots;
    ARRAY(struct source) sources;
    ARRAY(uint32_t) held; /* The sources whose files are followed. */
    struct map by_module;
    size_t seen_modules;
    size_t seen_locations;
    int64_t due_us;
    bool owns_maps;
};

struct jit *jit_new(struct profile *profile, struct roots *roots)
{
    struct jit *jit = memory_zeroed(1, sizeof *jit);
    jit->profile = profile;
    jit->roots = roots;
    return jit;
}

void jit_own_maps(struct jit *jit)
{
    jit->owns_maps = true;
}

static struct module *module_of(const struct jit *jit, const struct source *source)
{
    return &jit->profile->code.modules.items[source->module];
}

/* A module that only stored symbols mention has no process, and is left as it is. */
static struct source *source_for(struct jit *jit, uint32_t module)
{
    if (!jit->profile->code.modules.items[module].generator.process)
        return NULL;
    uint32_t *index = map_at(&jit->by_module, module, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)jit->sources.count;
        array_push(&jit->sources, (struct source){.module = module, .file = {.descriptor = -1}});
        if (jit->held.count < MAX_HELD_FILES)
            array_push(&jit->held, *index);
    }
    return &jit->sources.items[*index];
}

static void take_in_new(struct jit *jit)
{
    const struct code *code = &jit->profile->code;
    for (; jit->seen_modules < code->modules.count; jit->seen_modules++)
        source_for(jit, (uint32_t)jit->seen_modules);
    for (; jit->seen_locations < code->locations.count; jit->seen_locations++) {
        const struct location *location = &code->locations.items[jit->seen_locations];
        struct source *source = location->frame_count ? NULL : source_for(jit, location->module);
        if (source)
            array_push(&source->unnamed, (uint32_t)jit->seen_locations);
    }
}

static void name_from_file(struct jit *jit, struct source *source)
{
    struct code *code = &jit->profile->code;
    struct module *module = module_of(jit, source);
    size_t count = 0;
    for (size_t i = 0; i < source->unnamed.count; i++) {
        if (!generated_is_named(code, &code->locations.items[source->unnamed.items[i]]))
            source->unnamed.items[count++] = source->unnamed.items[i];
    }
    source->unnamed.count = count;
    if (!count || source->is_released)
        return;
    module->generator.trouble = perf_map_file_read(&source->file, jit->roots, module);
    source->unnamed.count = perf_map_name(&source->file.map, code, source->unnamed.items, count);
    source->tried_count = source->unnamed.count;
    if (source->unnamed.count < count)
        module->symbols = MODULE_HAS_LINES;
    else if (!module->symbols && !module->generator.trouble)
        module->generator.trouble = MAP_EMPTY;
}

static void release(struct jit *jit, struct source *source)
{
    const struct module *module = module_of(jit, source);
    if (jit->owns_maps && !source->is_released && module->generator.is_asked_for) {
        perf_map_file_open(&source->file, jit->roots, module);
        perf_map_file_remove(&source->file, module);
    }
    perf_map_file_close(&source->file);
    source->is_released = true;
}

/* Whether the source is still to be followed. */
static bool follow(struct jit *jit, struct source *source)
{
    const struct module *module = module_of(jit, source);
    bool is_gone = process_is_gone(&jit->profile->processes.items[module->generator.process]);
    perf_map_file_open(&source->file, jit->roots, module);
    if (is_gone || (source->unnamed.count > source->tried_count && source->file.descriptor >= 0))
        name_from_file(jit, source);
    if (is_gone)
        release(jit, source);
    return !is_gone;
}

void jit_follow(struct jit *jit)
{
    take_in_new(jit);
    int64_t start_us = jit->held.count ? clock_now_us() : 0;
    if (!jit->held.count || start_us < jit->due_us)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < jit->held.count; i++) {
        if (follow(jit, &jit->sources.items[jit->held.items[i]]))
            jit->held.items[kept++] = jit->held.items[i];
    }
    jit->held.count = kept;
    jit->due_us = start_us + (clock_now_us() - start_us) * REST_PER_WORK;
}

void jit_resolve(struct jit *jit)
{
    struct code *code = &jit->profile->code;
    take_in_new(jit);
    bool *is_held = memory_zeroed(jit->sources.count, sizeof *is_held);
    for (size_t i = 0; i < jit->held.count; i++)
        is_held[jit->held.items[i]] = true;
    for (size_t index = 0; index < jit->sources.count; index++) {
        struct source *source = &jit->sources.items[index];
        /* The JVM writes its whole map anew each time. */
        if (source->tried_count && !module_of(jit, source)->generator.is_asked_for)
            perf_map_file_rewind(&source->file);
        name_from_file(jit, source);
        module_of(jit, source)->generator.unnamed_count = (uint32_t)source->unnamed.count;
        for (size_t i = 0; i < source->unnamed.count; i++) {
            struct location *location = &code->locations.items[source->unnamed.items[i]];
            location->is_stored = true; /* So that a later reader can still try. */
            if (!location->frame_count)
                code_add_frame(code, source->unnamed.items[i], code_unknown_function(code), "", 0);
        }
        if (!is_held[index])
            perf_map_file_close(&source->file);
    }
    free(is_held);
}

void jit_free(struct jit *jit)
{
    for (size_t i = 0; i < jit->sources.count; i++) {
        release(jit, &jit->sources.items[i]);
        array_free(&jit->sources.items[i].unnamed);
    }
    array_free(&jit->sources);
    array_free(&jit->held);
    map_free(&jit->by_module);
    free(jit);
}
