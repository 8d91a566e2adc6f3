/* The warnings about binaries whose names or lines could not be had. */
#include "analysis/warnings.h"

#include "base/memory.h"
#include "symbols/advice.h"

enum { MAX_NAMED_MODULES = 3 };

static const double notable_site_share = 0.02;

/* For each module, the types in which the user is pointed at its code. */
static uint32_t *find_blamed_modules(const struct findings *findings, const struct code *code)
{
    uint32_t *types = memory_zeroed(code->modules.count, sizeof *types);
    for (size_t type = 0; type < TYPE_COUNT; type++) {
        const struct sites *sites = &findings->types[type].sites;
        for (size_t i = 0; i < sites->top.count; i++) {
            const struct site *site = &sites->top.items[i];
            if ((double)site->cost.weight < notable_site_share * (double)sites->total.weight)
                continue;
            const struct function *function = &code->functions.items[site->function];
            /* A script stands in for the library that it called, whose source is not known. */
            if (function->language != LANGUAGE_NATIVE && site->via)
                function = &code->functions.items[site->via];
            if (!function->is_system)
                types[function->module] |= 1U << type;
        }
    }
    return types;
}

static void add_symbol_doubt(struct findings *findings, const struct code *code,
                             const uint32_t *blamed_types, enum advice kind)
{
    const struct advice_words *advice = &advice_table[kind];
    bool is_gone = kind == ADVICE_MISSING || kind == ADVICE_REPLACED;
    struct text names = {0};
    size_t count = 0;
    uint32_t types = 0;
    for (size_t i = 1; i < code->modules.count; i++) {
        const struct module *module = &code->modules.items[i];
        if (advice_for(module->path, module->symbols, module->obstacle) != kind ||
            module->flags & WIRE_MODULE_VDSO || (!is_gone && !blamed_types[i]))
            continue;
        types |= is_gone ? ON_ALL : blamed_types[i];
        if (count++ < MAX_NAMED_MODULES)
            text_format(&names, "%s%s", count > 1 ? ", " : "",
                        is_gone ? module->path : module->name);
    }
    if (count > MAX_NAMED_MODULES)
        text_format(&names, " and %zu more", count - MAX_NAMED_MODULES);
    if (count)
        warnings_add(findings, advice->code, types,
                     memory_format("%s %s.", advice->cause, text_string(&names)),
                     advice->next_step);
    text_free(&names);
}

static void add_symbol_doubts(struct findings *findings, const struct code *code)
{
    uint32_t *blamed_types = find_blamed_modules(findings, code);
    for (enum advice kind = ADVICE_NONE + 1; kind < ADVICE_COUNT; kind++)
        add_symbol_doubt(findings, code, blamed_types, kind);
    free(blamed_types);
}

static void add_symbol_troubles(struct findings *findings, const struct losses *losses)
{
    static const struct advice_words advice[SYMBOL_TROUBLES] = {
        [TROUBLE_DAMAGED_FILE] =
            {.code = "damaged-binary",
             .cause = "No names were taken from a file that is damaged or cut short:",
             .next_step = "Give --symbols a folder with a whole copy."},
        [TROUBLE_SEARCH_CUT] = {.code = "symbol-search-cut",
                                .cause =
                                    "The search for symbols met its limit of files or of depth in",
                                .next_step = "Give --symbols a folder nearer to the files."},
        [TROUBLE_DEBUGINFOD] = {.code = "debuginfod-failed",
                                .cause = "Symbols could not be had from debuginfod:",
                                .next_step =
                                    "Check DEBUGINFOD_URLS and report again, or unset it."}};
    for (size_t i = 0; i < SYMBOL_TROUBLES; i++) {
        if (losses->symbol_troubles[i])
            warnings_add(findings, advice[i].code, ON_ALL,
                         memory_format("%s %s.", advice[i].cause, losses->symbol_troubles[i]),
                         advice[i].next_step);
    }
}

void warnings_add_symbols(struct findings *findings, const struct profile *profile)
{
    add_symbol_troubles(findings, &profile->losses);
    add_symbol_doubts(findings, &profile->code);
}
