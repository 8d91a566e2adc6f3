#include "analysis/matching.h"

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "profile/generated.h"
#include "profile/system.h"
#include "wire/wire.h"

enum { RUST_HASH_DIGITS = 16 };

/* A recording lists only the binaries that a sample met, so any side may have a few by chance. They
 * must neither pass for a renamed binary nor hide one. */
static const double least_renamed_share = 0.01;
static const double most_stray_share = 0.1; /* Of the renamed binary's cost. */

enum role { ROLE_PROGRAM, ROLE_LIBRARY, ROLES };

/* What compilers add, with a number, to the name of a copy or a piece of a function. */
static const char *const numbered_suffixes[] = {".isra",  ".constprop", ".part",
                                                ".cold",  ".lto_priv",  ".llvm",
                                                ".clone", ".__uniq",    ".specialized"};
static const char *const plain_suffixes[] = {".cold", ".localalias"};

/* The functions of one name. */
struct namesakes {
    bool lacks_variant;
    size_t unmatched_counts[SIDES]; /* Of the variants that only this side has. */
    const char *unmatched[SIDES];   /* One of them. */
};

struct matching {
    const struct code *codes[SIDES];
    struct names names;
    struct map stems[SIDES];  /* From a binary's name, without its version, to its module. */
    struct map builds[SIDES]; /* From a build id to its module. */
    const char *renamed[ROLES][SIDES]; /* Stems; both NULL if none was. */
    struct text name;
    struct map by_name;
    ARRAY(struct namesakes) namesakes;
};

/* "libz.so.1.3" gives "libz.so". */
static const char *stem_of(struct matching *matching, const struct module *module)
{
    const char *version = strstr(module->name, ".so.");
    size_t length =
        version ? (size_t)(version - module->name) + strlen(".so") : strlen(module->name);
    return names_raw(&matching->names, module->name, length);
}

static uintptr_t build_of(struct matching *matching, const struct module *module)
{
    return (uintptr_t)names_raw(&matching->names, module->build_id, strlen(module->build_id));
}

static bool may_be_renamed(const struct module *module, enum role role)
{
    if (!*module->name || generated_owns(module))
        return false;
    if (system_owns_module(module) && !system_is_interpreter(module))
        return false;
    return role == (module->flags & WIRE_MODULE_PROGRAM ? ROLE_PROGRAM : ROLE_LIBRARY);
}

/* By module: the total of its costliest function. The builds of one stem share the last's entry. */
static int64_t *weigh_binaries(struct matching *matching, enum side side, const struct fold *fold)
{
    const struct code *code = matching->codes[side];
    int64_t *weights = memory_zeroed(code->modules.count, sizeof *weights);
    for (size_t i = 1; i < fold->functions.count; i++) {
        const struct fold_function *function = &fold->functions.items[i];
        if (!function->function.module)
            continue;
        const char *stem = stem_of(matching, &code->modules.items[function->function.module]);
        int64_t *weight = &weights[map_get(&matching->stems[side], (uintptr_t)stem, 0)];
        if (function->total.weight > *weight)
            *weight = function->total.weight;
    }
    return weights;
}

/* The one binary of any weight that is on this side alone; or NULL. */
static const char *lone_stem(struct matching *matching, enum side side, const struct fold *fold,
                             enum role role)
{
    const struct code *code = matching->codes[side];
    int64_t *weights = weigh_binaries(matching, side, fold);
    const char *heaviest = NULL;
    double most = 0;
    double sum = 0;
    for (size_t i = 1; i < code->modules.count; i++) {
        const char *stem = stem_of(matching, &code->modules.items[i]);
        if (!may_be_renamed(&code->modules.items[i], role) ||
            map_get(&matching->stems[!side], (uintptr_t)stem, 0) != MAP_ABSENT)
            continue;
        sum += (double)weights[i];
        if ((double)weights[i] > most) {
            most = (double)weights[i];
            heaviest = stem;
        }
    }
    free(weights);
    bool stands_out = most >= least_renamed_share * (double)fold->total.weight &&
                      sum - most <= most_stray_share * most;
    return stands_out ? heaviest : NULL;
}

static const char *current_stem(const struct matching *matching, const char *stem)
{
    for (enum role role = 0; role < ROLES; role++) {
        if (stem == matching->renamed[role][SIDE_BEFORE])
            return matching->renamed[role][SIDE_AFTER];
    }
    return stem;
}

static const char *intern(struct matching *matching, const char *string)
{
    return names_raw(&matching->names, string ? string : "", string ? strlen(string) : 0);
}

static uint32_t namesakes_of(struct matching *matching, enum side side,
                             const struct function *function)
{
    const char *name = intern(matching, matching_name(matching, side, function));
    uint32_t *index = map_at(&matching->by_name, (uintptr_t)name, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)matching->namesakes.count;
        array_push(&matching->namesakes, (struct namesakes){0});
    }
    return *index;
}

/* Adds a side's variants to `seen`, or with `other`, counts those that it lacks. */
static void note_variants(struct matching *matching, enum side side, const struct fold *fold,
                          struct map *seen, const struct map *other)
{
    for (size_t i = 1; i < fold->functions.count; i++) {
        const struct function *function = &fold->functions.items[i].function;
        if (function->kind != FUNCTION_NAMED || !function->variant)
            continue;
        uint32_t index = namesakes_of(matching, side, function);
        struct namesakes *namesakes = &matching->namesakes.items[index];
        const char *variant = intern(matching, function->variant);
        uint32_t *is_counted = map_at(seen, (uintptr_t)variant, index);
        namesakes->lacks_variant |= !*variant;
        if (other && !*is_counted && map_get(other, (uintptr_t)variant, index) == MAP_ABSENT) {
            namesakes->unmatched_counts[side]++;
            namesakes->unmatched[side] = variant;
        }
        *is_counted = other != NULL;
    }
}

struct matching *matching_new(const struct comparand pair[SIDES])
{
    struct matching *matching = memory_zeroed(1, sizeof *matching);
    for (enum side side = 0; side < SIDES; side++) {
        const struct code *code = matching->codes[side] = &pair[side].profile->code;
        for (uint32_t i = 1; i < code->modules.count; i++) {
            const struct module *module = &code->modules.items[i];
            *map_at(&matching->stems[side], (uintptr_t)stem_of(matching, module), 0) = i;
            if (*module->build_id)
                *map_at(&matching->builds[side], build_of(matching, module), 0) = i;
        }
    }
    for (enum role role = 0; role < ROLES; role++) {
        const char *before = lone_stem(matching, SIDE_BEFORE, pair[SIDE_BEFORE].fold, role);
        const char *after = lone_stem(matching, SIDE_AFTER, pair[SIDE_AFTER].fold, role);
        if (before && after) {
            matching->renamed[role][SIDE_BEFORE] = before;
            matching->renamed[role][SIDE_AFTER] = after;
        }
    }
    struct map seen[SIDES] = {0};
    for (enum side side = 0; side < SIDES; side++)
        note_variants(matching, side, pair[side].fold, &seen[side], NULL);
    for (enum side side = 0; side < SIDES; side++)
        note_variants(matching, side, pair[side].fold, &seen[side], &seen[!side]);
    for (enum side side = 0; side < SIDES; side++)
        map_free(&seen[side]);
    return matching;
}

void matching_free(struct matching *matching)
{
    if (!matching)
        return;
    for (enum side side = 0; side < SIDES; side++) {
        map_free(&matching->stems[side]);
        map_free(&matching->builds[side]);
    }
    names_free(&matching->names);
    text_free(&matching->name);
    map_free(&matching->by_name);
    array_free(&matching->namesakes);
    free(matching);
}

/* Cuts the suffix if it comes just before `end`, and leaves a name. */
static bool cut_suffix(struct text *name, size_t end, const char *suffix)
{
    size_t length = strlen(suffix);
    if (end <= length || memcmp(name->bytes + end - length, suffix, length) != 0)
        return false;
    text_truncate(name, end - length);
    return true;
}

static size_t before_digits(const struct text *name, size_t end, const char *digits)
{
    while (end && strchr(digits, name->bytes[end - 1]))
        end--;
    return end;
}

static bool cut_compiler_suffix(struct text *name)
{
    for (size_t i = 0; i < LENGTH_OF(plain_suffixes); i++) {
        if (cut_suffix(name, name->length, plain_suffixes[i]))
            return true;
    }
    size_t number = before_digits(name, name->length, DIGITS);
    bool is_numbered = number && number < name->length && name->bytes[number - 1] == '.';
    for (size_t i = 0; is_numbered && i < LENGTH_OF(numbered_suffixes); i++) {
        if (cut_suffix(name, number - 1, numbered_suffixes[i]))
            return true;
    }
    size_t hash = before_digits(name, name->length, DIGITS "abcdef");
    return name->length - hash == RUST_HASH_DIGITS && cut_suffix(name, hash, "::h");
}

static void name_code(struct text *name, const struct function *function)
{
    char *recorded = code_bare_name(function);
    const char *clone = strstr(recorded, " [clone .");
    text_add_bytes(name, recorded, clone ? (size_t)(clone - recorded) : strlen(recorded));
    while (cut_compiler_suffix(name))
        continue;
    free(recorded);
}

/* An address means the same on both sides only in the very same build. */
static void name_address(struct matching *matching, enum side side, const struct function *function)
{
    const struct module *module = &matching->codes[side]->modules.items[function->module];
    uintptr_t build = build_of(matching, module);
    uint32_t after = map_get(&matching->builds[SIDE_AFTER], build, 0);
    const char *offset = strrchr(function->name, '+');
    if (offset && after != MAP_ABSENT &&
        map_get(&matching->builds[SIDE_BEFORE], build, 0) != MAP_ABSENT) {
        text_add(&matching->name, matching->codes[SIDE_AFTER]->modules.items[after].name);
        text_add(&matching->name, offset);
        return;
    }
    text_add(&matching->name, current_stem(matching, stem_of(matching, module)));
    text_add(&matching->name, MATCHING_ANY_ADDRESS);
}

/* "./old -v (4120)" gives "new -v": no pid, and the program by the name that it has now. */
static void name_group(struct matching *matching, const char *recorded)
{
    struct text *name = &matching->name;
    size_t word_length = strcspn(recorded, " ");
    const char *folder_end = memrchr(recorded, '/', word_length);
    const char *start = folder_end ? folder_end + 1 : recorded;
    const char *word = names_raw(&matching->names, start, word_length - (size_t)(start - recorded));
    bool is_program = map_get(&matching->stems[SIDE_BEFORE], (uintptr_t)word, 0) != MAP_ABSENT ||
                      map_get(&matching->stems[SIDE_AFTER], (uintptr_t)word, 0) != MAP_ABSENT;
    if (is_program)
        text_add(name, current_stem(matching, word));
    text_add(name, is_program ? recorded + word_length : recorded);
    if (!string_ends_with(text_string(name), ")"))
        return;
    size_t pid = before_digits(name, name->length - 1, DIGITS "@");
    if (pid < name->length - 1)
        cut_suffix(name, pid, " (");
}

const char *matching_name(struct matching *matching, enum side side,
                          const struct function *function)
{
    text_truncate(&matching->name, 0);
    if (function->kind == FUNCTION_GROUP)
        name_group(matching, function->name);
    else if (function->kind == FUNCTION_UNNAMED && function->module)
        name_address(matching, side, function);
    else
        name_code(&matching->name, function);
    return text_string(&matching->name);
}

/* One variant that went and one that came are a function whose arguments were changed. */
const char *matching_variant(struct matching *matching, enum side side,
                             const struct function *function)
{
    if (function->kind != FUNCTION_NAMED)
        return NULL;
    uint32_t index = namesakes_of(matching, side, function);
    const struct namesakes *namesakes = &matching->namesakes.items[index];
    const char *variant = intern(matching, function->variant);
    size_t pairings =
        namesakes->unmatched_counts[SIDE_BEFORE] * namesakes->unmatched_counts[SIDE_AFTER];
    if (namesakes->lacks_variant || pairings > 1)
        return NULL;
    bool was_changed = pairings && variant == namesakes->unmatched[SIDE_BEFORE];
    return was_changed ? namesakes->unmatched[SIDE_AFTER] : variant;
}
