/* The names by which two sides of a comparison know the same code. */
#include "support/fake_shim.h"

#include "analysis/matching.h"
#include "base/memory.h"

enum { MOST_BINARIES = 4, TOTAL = 1000 };

struct binary {
    const char *path;
    const char *build_id;
    int64_t weight; /* Of TOTAL. */
    uint32_t flags;
};

struct sides {
    struct profile *profiles[SIDES];
    struct fold *folds[SIDES];
    struct matching *matching;
};

#define OLD_PROGRAM                                                                                \
    {                                                                                              \
        "/a/old", "01", TOTAL, WIRE_MODULE_PROGRAM                                                 \
    }
#define NEW_PROGRAM                                                                                \
    {                                                                                              \
        "/b/new", "02", TOTAL, WIRE_MODULE_PROGRAM                                                 \
    }

/* Modules are numbered from 1, in the order given. */
static struct sides match(const struct binary binaries[SIDES][MOST_BINARIES])
{
    struct sides sides = {0};
    struct comparand pair[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        struct profile *profile = sides.profiles[side] = profile_new();
        struct fold *fold = sides.folds[side] = memory_zeroed(1, sizeof *fold);
        fold->total.weight = TOTAL;
        array_extend(&fold->functions, 1);
        for (size_t i = 0; i < MOST_BINARIES && binaries[side][i].path; i++) {
            const struct binary *binary = &binaries[side][i];
            struct fold_function function = {.total.weight = binary->weight};
            function.function.module =
                code_module(&profile->code, binary->path, binary->build_id, binary->flags);
            array_push(&fold->functions, function);
        }
        pair[side] = (struct comparand){.profile = profile, .fold = fold};
    }
    sides.matching = matching_new(pair);
    return sides;
}

static void free_sides(struct sides *sides)
{
    matching_free(sides->matching);
    for (enum side side = 0; side < SIDES; side++) {
        fold_free(sides->folds[side]);
        profile_free(sides->profiles[side]);
    }
}

static void names_survive_a_rebuild_and_a_new_name(void **state)
{
    (void)state;
    enum { PROGRAM = 1, SAME_LIBRARY, NEWER_LIBRARY };
    static const struct {
        enum function_kind kind;
        uint32_t module;
        const char *recorded;
        const char *matched;
    } cases[] = {{FUNCTION_NAMED, PROGRAM, "parse.constprop.0.isra.12.cold", "parse"},
                 {FUNCTION_NAMED, PROGRAM, "Cart::add [clone .part.0]", "Cart::add"},
                 {FUNCTION_NAMED, PROGRAM, "shop::run::h0123456789abcdef.llvm.77", "shop::run"},
                 {FUNCTION_NAMED, PROGRAM, "main.part", "main.part"},
                 {FUNCTION_NAMED, PROGRAM, "main.func1.2", "main.func1.2"},
                 {FUNCTION_NAMED, PROGRAM, ".cold", ".cold"},
                 {FUNCTION_UNNAMED, PROGRAM, "old+0x1230", "new+0x…"},
                 {FUNCTION_UNNAMED, SAME_LIBRARY, "libc.so.6+0x40", "libc.so.6+0x40"},
                 {FUNCTION_UNNAMED, NEWER_LIBRARY, "libz.so.1.2+0x40", "libz.so+0x…"},
                 {FUNCTION_GROUP, 0, "./old -v (4120)", "new -v"},
                 {FUNCTION_GROUP, 0, "pool/old-2 (4123)", "pool/old-2"}};
    static const struct binary binaries[SIDES][MOST_BINARIES] = {
        {OLD_PROGRAM, {"/lib/libc.so.6", "03", TOTAL, 0}, {"/lib/libz.so.1.2", "04", 500, 0}},
        {NEW_PROGRAM, {"/lib/libc.so.6", "03", TOTAL, 0}, {"/lib/libz.so.1.3", "05", 500, 0}}};
    struct sides sides = match(binaries);
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct function function = {
            .name = cases[i].recorded, .module = cases[i].module, .kind = cases[i].kind};
        assert_string_equal(matching_name(sides.matching, SIDE_BEFORE, &function),
                            cases[i].matched);
    }
    free_sides(&sides);
}

/* `matched` is the name that unnamed code of the before side's first binary gets. */
struct renaming {
    const char *matched;
    struct binary binaries[SIDES][MOST_BINARIES];
};

static void check_renamings(const struct renaming *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct sides sides = match(cases[i].binaries);
        struct function function = {.name = "any+0x10", .module = 1, .kind = FUNCTION_UNNAMED};
        assert_string_equal(matching_name(sides.matching, SIDE_BEFORE, &function),
                            cases[i].matched);
        free_sides(&sides);
    }
}

static void a_binary_met_by_chance_hides_no_new_name(void **state)
{
    (void)state;
    static const struct renaming cases[] = {
        {"new+0x…", {{OLD_PROGRAM}, {NEW_PROGRAM, {"/lib/libprof.so", "03", 0, 0}}}},
        {"new+0x…", {{OLD_PROGRAM, {"/lib/libz.so.1", "03", 900, 0}}, {NEW_PROGRAM}}},
        {"new+0x…", {{OLD_PROGRAM}, {{"/bin/date", "03", 50, WIRE_MODULE_PROGRAM}, NEW_PROGRAM}}},
        {"libnew.so+0x…",
         {{{"/a/libold.so", "03", 300, 0}, {"/lib/libm.so.6", "04", 200, 0}, OLD_PROGRAM},
          {{"/b/libnew.so", "05", 300, 0}, {"/lib/libz.so.1", "06", 20, 0}, NEW_PROGRAM}}},
        {"libnew.so+0x…",
         {{{"/a/libold.so", "03", 300, 0}, {"/tmp/perf-1.map", "04", 900, WIRE_MODULE_GENERATED}},
          {{"/b/libnew.so", "05", 300, 0}}}}};
    check_renamings(cases, LENGTH_OF(cases));
}

static void unrelated_binaries_keep_their_names(void **state)
{
    (void)state;
    static const struct renaming cases[] = {
        {"libold.so+0x…", {{{"/a/libold.so", "03", 300, 0}}, {{"/lib/libz.so.1", "04", 9, 0}}}},
        {"libold.so+0x…", {{{"/a/libold.so", "03", 300, 0}}, {{"/lib/libm.so.6", "04", 300, 0}}}},
        {"libold.so+0x…", {{{"/a/libold.so", "03", 300, 0}}, {NEW_PROGRAM}}},
        {"old+0x…", {{OLD_PROGRAM}, {NEW_PROGRAM, {"/b/other", "03", 200, WIRE_MODULE_PROGRAM}}}}};
    check_renamings(cases, LENGTH_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_survive_a_rebuild_and_a_new_name),
                                       cmocka_unit_test(a_binary_met_by_chance_hides_no_new_name),
                                       cmocka_unit_test(unrelated_binaries_keep_their_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
