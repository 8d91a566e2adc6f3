#include "profile/generated.h"

#include <inttypes.h>

#include "base/memory.h"

uint32_t generated_module(struct profile *profile, uint32_t process)
{
    const struct process *owner = &profile->processes.items[process];
    char *path = memory_format(WIRE_PERF_MAP_PATH, (int)owner->own_pid);
    char *start = memory_format("%016" PRIx64, (uint64_t)owner->program_start_unix_us);
    uint32_t index = code_module(&profile->code, path, start, WIRE_MODULE_GENERATED);
    struct generator *generator = &profile->code.modules.items[index].generator;
    profile->code.modules.items[index].process = generator->process = process;
    generator->start_unix_us = owner->program_start_unix_us;
    free(start);
    free(path);
    return index;
}

bool generated_owns(const struct module *module)
{
    return module->flags & WIRE_MODULE_GENERATED;
}

bool generated_is_named(const struct code *code, const struct location *location)
{
    return code_function_at(code, location)->kind != FUNCTION_LABEL;
}

void generated_split_tiers(struct code *code)
{
    static const char *const words[TIERS] = {[TIER_INTERPRETED] = "interpreted",
                                             [TIER_BASELINE] = "baseline",
                                             [TIER_MIDDLE] = "partly optimised",
                                             [TIER_OPTIMISED] = "optimised"};
    for (size_t i = 1; i < code->locations.count; i++) {
        struct location *location = &code->locations.items[i];
        if (!location->tier || !location->frame_count)
            continue;
        struct frame *frame = &code->frames.items[location->first_frame];
        struct function function = code->functions.items[frame->function];
        char *name = memory_format("%s [%s]", function.name, words[location->tier]);
        function.name = name;
        frame->function = code_function(code, function);
        location->tier = TIER_UNKNOWN;
        free(name);
    }
}
