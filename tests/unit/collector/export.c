/* What the command line cannot ask of the exporters: pprof's options, and corrections in time. */
#include "support/fake_shim.h"

#include "formats/pprof.h"
#include "formats/pprof_tables.h"
#include "formats/sequence.h"
#include "recording/cursor.h"

enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LAYOUT_BITS = 3,
    LAYOUT_MASK = 7
};

struct field {
    uint64_t id;
    uint64_t number;
    struct cursor part;
};

static struct field next_field(struct cursor *in)
{
    uint64_t key = cursor_number(in);
    struct field field = {.id = key >> LAYOUT_BITS};
    if (key & LAYOUT_MASK)
        field.part = cursor_part(in, UINT32_MAX);
    else
        field.number = cursor_number(in);
    assert_int_not_equal(field.id, 0);
    return field;
}

/* "3 frames = 2 2000 + + + +; ", with a plus for each label. */
static void describe_sample(struct text *out, struct cursor in)
{
    while (in.next < in.end) {
        struct field field = next_field(&in);
        if (field.id == SAMPLE_LOCATIONS)
            text_format(out, "%td frames =", field.part.end - field.part.next);
        while (field.id == SAMPLE_VALUES && field.part.next < field.part.end)
            text_format(out, " %ju", (uintmax_t)cursor_number(&field.part));
        if (field.id == SAMPLE_LABEL)
            text_add(out, " +");
    }
    text_add(out, "; ");
}

static void assert_encoded(const struct profile *profile, struct query query,
                           struct pprof_options options, const char *expected)
{
    struct text encoded = {0};
    struct text found = {0};
    struct error error;
    options.types = &query.type;
    options.type_count = 1;
    assert_true(pprof_encode(&encoded, profile, &query, &(struct groundwork){0}, &options, &error));
    for (struct cursor in = cursor_over(encoded.bytes, encoded.length); in.next < in.end;) {
        struct field field = next_field(&in);
        if (field.id == PPROF_SAMPLE)
            describe_sample(&found, field.part);
        if (field.id == PPROF_DURATION_NS)
            text_format(&found, "for %ju", (uintmax_t)field.number);
    }
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
    text_free(&encoded);
}

static void add_sample(struct profile *profile, uint32_t thread, uint32_t stack, int64_t start_us,
                       int64_t weight_us)
{
    struct sample sample = {.start_us = start_us,
                            .end_us = start_us + 1,
                            .weight_us = weight_us,
                            .count = 1,
                            .thread = thread,
                            .stack = stack,
                            .kinds = SAMPLE_CPU};
    timeline_add_sample(&profile->timeline, &sample);
    profile_cover(profile, sample.start_us);
    profile_cover(profile, sample.end_us);
}

/* Threads 1 and 2 have no names, and no samples yet. */
static struct profile *profile_with_two_threads(void)
{
    struct profile *profile = profile_new();
    uint32_t process = profile_add_process(profile, PID);
    assert_int_equal(profile_add_thread(profile, process, PID), 1);
    assert_int_equal(profile_add_thread(profile, process, PID + 1), 2);
    return profile;
}

static void each_option_of_pprof_has_its_effect(void **state)
{
    (void)state;
    struct profile *profile = profile_with_two_threads();
    uint32_t stack = 0;
    for (int depth = 0; depth < 4; depth++)
        stack = code_labelled_stack(&profile->code, stack, "call");
    add_sample(profile, 1, stack, 0, 2);
    add_sample(profile, 2, stack, 8, 5);
    const struct query all = {0};
    assert_encoded(profile, all, (struct pprof_options){0}, "4 frames = 7000; for 9000");
    assert_encoded(profile, all, (struct pprof_options){.has_thread_labels = true},
                   "4 frames = 2000 + +; 4 frames = 5000 + +; for 9000");
    assert_encoded(profile, all,
                   (struct pprof_options){.has_sample_counts = true, .is_snapshot = true},
                   "4 frames = 2 7000; ");
    assert_encoded(profile, (struct query){.group_by = GROUP_THREAD},
                   (struct pprof_options){.max_depth = 3},
                   "3 frames = 2000; 3 frames = 5000; for 9000");
    profile_free(profile);
}

static void assert_traced(const struct profile *profile, uint32_t stack, size_t max_depth,
                          const char *expected)
{
    struct catalogue catalogue = {.profile = profile, .max_depth = max_depth};
    struct text found = {0};
    catalogue_trace(&catalogue, 1, stack);
    for (size_t i = 0; i < catalogue.path.count; i++)
        text_add(&found, catalogue.functions.items[catalogue_function_at(&catalogue, i)].name);
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
    catalogue_free(&catalogue);
}

static void a_capped_stack_keeps_its_leaves(void **state)
{
    (void)state;
    struct profile *profile = profile_with_two_threads();
    uint32_t stack = code_labelled_stack(&profile->code, 0, "a");
    stack = code_labelled_stack(&profile->code, stack, "b");
    stack = code_labelled_stack(&profile->code, stack, "c");
    assert_traced(profile, stack, 3, "cba");
    assert_traced(profile, stack, 2, "c[truncated]");
    assert_traced(profile, 0, 0, "[unknown]");
    profile_free(profile);
}

static void assert_steps(const struct profile *profile, const char *expected)
{
    const struct query all = {0};
    struct selection *selection = selection_new(profile, &all);
    struct sequence sequence = sequence_of(profile, &all, selection);
    struct text found = {0};
    for (size_t i = 0; i < sequence.steps.count; i++) {
        const struct step *step = &sequence.steps.items[i];
        text_format(&found, "%u:%jd ", selection->entries.items[step->entry].stack,
                    (intmax_t)step->weight);
    }
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
    array_free(&sequence.steps);
    selection_free(selection);
}

static void steps_are_positive_and_in_order_whatever_is_shown(void **state)
{
    (void)state;
    struct profile *profile = profile_with_two_threads();
    uint32_t first = code_labelled_stack(&profile->code, 0, "first");
    uint32_t second = code_labelled_stack(&profile->code, 0, "second");
    add_sample(profile, 1, first, 0, 10);
    add_sample(profile, 1, first, 40, 20);
    add_sample(profile, 1, second, 20, 7);
    add_sample(profile, 1, first, 40, -5);
    assert_steps(profile, "1:10 2:7 1:15 ");

    array_extend(&profile->shown.stacks, profile->code.stacks.count);
    profile->shown.stacks.items[first] = second;
    profile->shown.stacks.items[second] = STACK_DROPPED;
    assert_steps(profile, "2:10 2:15 ");
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_option_of_pprof_has_its_effect),
        cmocka_unit_test(a_capped_stack_keeps_its_leaves),
        cmocka_unit_test(steps_are_positive_and_in_order_whatever_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
