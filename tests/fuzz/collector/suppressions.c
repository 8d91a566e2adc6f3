/* A text file in any encoding, read as suppressions and matched against a stack. */
#include "analysis/suppressions.h"

#include "../fuzz.h"
#include "../support/reports.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    struct profile *profile = profile_new();
    struct code *code = &profile->code;
    uint32_t module = code_module(code, "/lib/libcache.so", "", 0);
    uint32_t location = code_location(code, module, 1, false);
    struct function function = {.name = "cache_put", .file = "cache.c", .module = module};
    code_add_frame(code, location, code_function(code, function), function.file, 1);
    uint32_t stack = code_stack(code, 0, location);

    struct suppressions *suppressions = suppressions_new();
    struct error error;
    bool ok = suppressions_add_file(suppressions, file_holding(bytes, size_bytes), &error);
    bool *matches = suppressions_match_stacks(suppressions, code);
    REQUIRE(ok || (*error.cause && !matches[stack]));
    free(matches);
    suppressions_free(suppressions);
    profile_free(profile);
    return 0;
}
