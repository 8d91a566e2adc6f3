/* Suppression files in every form that editors save, their patterns, and the built-in ones. */
#include "support/fake_leaks.h"

#include <string.h>
#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static const char all_lost[] = "lost node 300\nlost open_table 20\nlost other 1\n";
static const char table_hidden[] = "lost other 1\n";

static bool add_bytes(struct suppressions *suppressions, const char *bytes, size_t length,
                      struct error *error)
{
    char path[] = P_tmpdir "/suppressions-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, bytes, length), length);
    close(file);
    bool is_added = suppressions_add_file(suppressions, path, error);
    unlink(path);
    return is_added;
}

/* The nodes hang from open_table's block, and have a stack of their own. */
static struct profile *leaky_program(void)
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t caller = shim_frame(&shim, 0, LIBC_MODULE, "start_up");
    uint32_t stacks[] = {shim_frame(&shim, caller, PROGRAM_MODULE, "open_table"),
                         shim_frame(&shim, 0, PROGRAM_MODULE, "node"),
                         shim_frame(&shim, 0, PROGRAM_MODULE, "other")};
    static const uint64_t sizes[] = {20, 300, 1};
    for (size_t i = 0; i < LENGTH_OF(stacks); i++) {
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, stacks[i], MS, 0, 1, sizes[i]);
        shim_lost(&shim, stacks[i], i == 1 ? stacks[0] : 0, 0, 1, sizes[i]);
    }
    shim_scan(&shim, MS, WIRE_SCAN_FROM_ROOTS, 0);
    return profile_of(&shim);
}

static void assert_leaves(const char *bytes, size_t length, const char *expected)
{
    struct suppressions *suppressions = suppressions_new();
    struct error error;
    if (!add_bytes(suppressions, bytes, length, &error))
        fail_msg("%s", error.cause);
    assert_verdicts(leaky_program(), suppressions, expected);
    suppressions_free(suppressions);
}

static void patterns_match_any_function_file_or_module(void **state)
{
    (void)state;
    assert_leaves(BYTES("leak:n_tab\n"), table_hidden);
    assert_leaves(BYTES("leak:^open*e$\n"), table_hidden);
    assert_leaves(BYTES("leak:^start_up$\n"), table_hidden);
    assert_leaves(BYTES("leak:libc.so\n"), table_hidden);
    assert_leaves(BYTES("leak:src/*.c\n"), "");
    assert_leaves(BYTES("leak:node\n"), "lost open_table 20\nlost other 1\n");
    assert_leaves(BYTES("leak:^table\nleak:open$\nleak:table*open\nleak:^open_table*e$\n"),
                  all_lost);
    assert_leaves(BYTES("leak:open_table#1\n"), all_lost);
    assert_leaves(BYTES(""), all_lost);
}

static void every_way_of_saving_a_file_reads_the_same(void **state)
{
    (void)state;
    assert_leaves(BYTES("# why\r\n\r\nleak:table$\r\n"), table_hidden);
    assert_leaves(BYTES("# why\rleak:table$\r"), table_hidden);
    assert_leaves(BYTES("\xef\xbb\xbfleak:table$"), table_hidden);
    assert_leaves(BYTES("# caf\xe9\n \tLeak : table$\xc2\xa0 # why\n"), table_hidden);
    assert_leaves(BYTES("\xff\xfel\0e\0a\0k\0:\0_\0t\0\r\0\n\0"), table_hidden);
    assert_leaves(BYTES("\xfe\xff\0l\0e\0a\0k\0:\0_\0t"), table_hidden);
    assert_leaves(BYTES("l\0e\0a\0k\0:\0_\0t\0"), table_hidden);
}

static void assert_refused(const char *bytes, size_t length, const char *cause, const char *advice)
{
    struct suppressions *suppressions = suppressions_new();
    struct error error;
    assert_false(add_bytes(suppressions, bytes, length, &error));
    assert_non_null(strstr(error.cause, cause));
    assert_non_null(strstr(error.next_step, advice));
    assert_verdicts(leaky_program(), suppressions, all_lost);
    suppressions_free(suppressions);
}

static void a_bad_file_is_refused_whole_with_its_line_and_the_fix(void **state)
{
    (void)state;
    assert_refused(BYTES("leak:node\r\n\r\nrace:\033x\r\n"), ":3: 'race:\\x1bx'", "leak:PATTERN");
    assert_refused(BYTES("leak: # later\n"), ":1:", "after leak:");
    assert_refused(BYTES("{\n name\n Memcheck:Leak\n}\n"), ":1:", "valgrind");
    assert_refused(BYTES("\177ELF\2\1\0\0"), "not a text file", "UTF-8");
    char *large = calloc(SUPPRESSIONS_MAX_FILE_BYTES + 1, 1);
    assert_refused(large, SUPPRESSIONS_MAX_FILE_BYTES + 1, "limit of 1.00 MiB", "split");
    free(large);
}

static void built_in_ones_hide_nothing_that_is_lost_or_that_the_caller_owns(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    static const char *const calls[][2] = {
        {"copies", "strdup"}, {"localises", "setlocale"}, {"forgets", "newlocale"}};
    uint32_t stack = 0;
    for (size_t i = 0; i < LENGTH_OF(calls); i++) {
        stack = shim_frame(&shim, shim_frame(&shim, 0, PROGRAM_MODULE, calls[i][0]), LIBC_MODULE,
                           calls[i][1]);
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, stack, MS, 0, 1, 10);
    }
    shim_lost(&shim, stack, 0, 0, 1, 10);
    shim_scan(&shim, MS, WIRE_SCAN_FROM_ROOTS, 0);
    shim_exit(&shim, MS);
    assert_verdicts(profile_of(&shim), NULL, "lost forgets 10\nsteady copies 10\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_match_any_function_file_or_module),
        cmocka_unit_test(every_way_of_saving_a_file_reads_the_same),
        cmocka_unit_test(a_bad_file_is_refused_whole_with_its_line_and_the_fix),
        cmocka_unit_test(built_in_ones_hide_nothing_that_is_lost_or_that_the_caller_owns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
