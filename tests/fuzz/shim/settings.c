/* The input as the value of every setting. One that is refused must change nothing. */
#include "wire/settings.h"

#include "../fuzz.h"
#include "wire/control.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    char *value = fuzz_string(bytes, size_bytes);
    for (size_t i = 0; i < settings_table_length; i++) {
        struct settings settings;
        uint8_t before[sizeof settings];
        settings_set_defaults(&settings);
        memcpy(before, &settings, sizeof before);
        REQUIRE(settings_table[i].parse(&settings, value) ||
                memcmp(before, (const uint8_t *)&settings, sizeof before) == 0);
        REQUIRE(settings.cpu_hz <= CONTROL_MAX_HZ && settings.wall_hz <= CONTROL_MAX_HZ);
        REQUIRE(settings.heap_mode != WIRE_HEAP_FIXED || settings.heap_mean_bytes);
    }
    uint64_t time_us;
    REQUIRE(!quantity_parse_time(value, &time_us) || time_us <= INT64_MAX);
    free(value);
    return 0;
}
