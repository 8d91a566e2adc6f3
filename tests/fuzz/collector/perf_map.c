/* A perf map that arrives in two parts. Exactly the addresses that an entry covers get a name. */
#include "symbols/perf_map.h"

#include "../fuzz.h"
#include "profile/generated.h"

enum { PROBES = 64, PROBE_STEP_BYTES = 16 };

static bool is_covered(const struct perf_map *map, uint64_t address)
{
    for (size_t i = 0; i < map->entries.count; i++) {
        const struct perf_map_entry *entry = &map->entries.items[i];
        if (address >= entry->start && address < entry->start + entry->size_bytes)
            return true;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    struct code code;
    code_init(&code);
    uint32_t locations[PROBES];
    for (uint64_t i = 0; i < PROBES; i++)
        locations[i] = code_location(&code, 0, i * PROBE_STEP_BYTES, false);

    struct perf_map map = {0};
    size_t half = size_bytes / 2;
    perf_map_add(&map, (const char *)bytes, half);
    size_t unnamed_count = perf_map_name(&map, &code, locations, PROBES);
    perf_map_add(&map, (const char *)bytes + half, size_bytes - half);
    unnamed_count = perf_map_name(&map, &code, locations, unnamed_count);
    generated_split_tiers(&code);

    for (size_t i = 1; i < code.locations.count; i++) {
        const struct location *location = &code.locations.items[i];
        bool is_named = generated_is_named(&code, location);
        REQUIRE(is_named == is_covered(&map, location->address));
        unnamed_count -= !is_named;
    }
    REQUIRE(!unnamed_count);
    perf_map_free(&map);
    code_free(&code);
    return 0;
}
