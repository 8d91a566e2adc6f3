/* A function whose lines lie in two files, as a generated parser's do, keeps them apart. */
#include "support/fake_shim.h"

#include "analysis/arrange.h"

enum { GRAMMAR_LINE = 7, FILE_BYTES = 64 };

static void add_line(struct profile *profile, const char *file, uint32_t line, int64_t weight_us)
{
    struct code *code = &profile->code;
    struct frame frame = {file, line, code_function(code, (struct function){.name = "parse"})};
    struct sample sample = {.end_us = 1,
                            .weight_us = weight_us,
                            .count = 1,
                            .thread = 1,
                            .stack = code_stack(code, 0, code_named_location(code, &frame, 1)),
                            .kinds = SAMPLE_CPU};
    timeline_add_sample(&profile->timeline, &sample);
}

/* The first two lines differ in the same bits as their files' addresses, which defeats a weak key.
 * Together they outweigh the third, and alone neither does. */
static struct profile *parser(void)
{
    static _Alignas(2 * FILE_BYTES) const char files[][FILE_BYTES] = {"parse.y", "parse.c"};
    struct profile *profile = profile_new();
    profile_add_thread(profile, profile_add_process(profile, PID), PID);
    add_line(profile, files[0], GRAMMAR_LINE, 2);
    add_line(profile, files[1], GRAMMAR_LINE ^ FILE_BYTES, 3);
    add_line(profile, files[1], 500, 4);
    return profile;
}

static void a_site_is_at_its_costliest_line(void **state)
{
    (void)state;
    struct profile *profile = parser();
    struct findings *findings = findings_new(profile, &(struct query){0});
    assert_int_equal(findings->types[TYPE_CPU].sites.top.items[0].line, 500);
    findings_free(findings);
    profile_free(profile);
}

static void each_line_is_a_frame_of_its_own(void **state)
{
    (void)state;
    struct profile *profile = parser();
    struct query query = {.splits_lines = true};
    struct findings *findings = findings_new(profile, &query);
    arrange_apply(profile, &query, findings, ARRANGE_STACKS);
    findings_free(findings);
    assert_folded(profile, query,
                  "parse (parse.c:500) 4\nparse (parse.c:71) 3\nparse (parse.y:7) 2\n");
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_site_is_at_its_costliest_line),
        cmocka_unit_test(each_line_is_a_frame_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
