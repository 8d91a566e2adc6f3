/* What a scan's records mean: which blocks are lost, and what the reports say of them. */
#include "support/fake_leaks.h"

#include <jansson.h>
#include <string.h>

#include "formats/leaks_json.h"
#include "formats/leaks_text.h"
#include "recording/own_records.h"

static uint32_t add_site(struct fake_shim *shim, const char *name, uint64_t blocks)
{
    uint32_t stack = shim_frame(shim, 0, PROGRAM_MODULE, name);
    shim_heap(shim, WIRE_HEAP_ALLOCATED, stack, MS, 0, blocks, 10 * blocks);
    return stack;
}

/* The caller frees the output. */
static char *render_leaks(const struct profile *profile,
                          void (*write)(FILE *, const struct report *, const struct leaks *))
{
    char *output = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&output, &length);
    struct query query = {0};
    struct findings *findings = findings_new(profile, &query);
    struct leaks *leaks = leaks_new(profile, &query, NULL);
    write(out, &(struct report){.profile = profile, .query = &query, .findings = findings}, leaks);
    fclose(out);
    leaks_free(leaks);
    findings_free(findings);
    return output;
}

static void assert_says(const struct profile *profile, const char *wanted, const char *unwanted)
{
    char *text = render_leaks(profile, leaks_text_write);
    if (!strstr(text, wanted) || strstr(text, unwanted))
        fail_msg("wanted '%s' and not '%s' in:\n%s", wanted, unwanted, text);
    free(text);
}

static struct profile *lost_list(uint32_t running_threads)
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t head = add_site(&shim, "head", 1);
    uint32_t node = add_site(&shim, "node", 100);
    shim_lost(&shim, head, 0, 0, 1, 10);
    shim_lost(&shim, node, head, 0, 90, 900);
    shim_scan(&shim, 5 * SECOND, WIRE_SCAN_FROM_ROOTS, running_threads);
    return profile_of(&shim);
}

static void from_the_roots_exactly_the_lost_bytes_are_lost(void **state)
{
    (void)state;
    struct profile *profile = lost_list(0);
    assert_int_equal(total_of(profile, (struct query){.type = TYPE_LOST}), 910);
    char *output = render_leaks(profile, leaks_json_write);
    json_t *root = json_loads(output, 0, NULL);
    const char *leaf;
    int blocks, direct, indirect;
    assert_int_equal(json_unpack(root, "{s[{si si si s[s]}]}", "sites", "blocks", &blocks,
                                 "direct_bytes", &direct, "indirect_bytes", &indirect, "stack",
                                 &leaf),
                     0);
    assert_string_equal(leaf, "node");
    assert_true(blocks == 90 && direct == 0 && indirect == 900);
    json_decref(root);
    free(output);
    assert_says(profile, "Lost 910 B.", "No leaks");
    assert_verdicts(profile, NULL, "lost node 900\nlost head 10\nsteady node 100\n");
}

static void a_global_is_named_when_it_holds_most_of_a_site(void **state)
{
    (void)state;
    for (uint64_t held_bytes = 50; held_bytes <= 51; held_bytes++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        shim_record(&shim, WIRE_HELD, add_site(&shim, "site", 10), PROGRAM_MODULE, 64, held_bytes);
        shim_scan(&shim, MS, WIRE_SCAN_FROM_ROOTS, 0);
        struct profile *profile = profile_of(&shim);
        struct code *code = &profile->code;
        uint32_t global = profile->processes.items[1].scan.held.items[0].global;
        code->locations.items[global].frame_count = 0;
        code_add_frame(code, global,
                       code_function(code, (struct function){.name = "registry", .file = ""}), "",
                       0);
        assert_says(profile, held_bytes > 50 ? "held by registry" : "site",
                    held_bytes > 50 ? "lost " : "registry");
        profile_free(profile);
    }
}

static void indirect_blocks_share_the_doubt_about_their_head(void **state)
{
    (void)state;
    assert_verdicts(lost_list(1), NULL, "unsure node 900\nunsure head 10\nsteady node 100\n");
}

static void of_samples_a_site_that_is_nearly_all_unreferenced_is_all_lost(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    shim_lost(&shim, add_site(&shim, "nearly", 100), 0, 0, 80, 800);
    shim_lost(&shim, add_site(&shim, "partly", 100), 0, 0, 79, 790);
    shim_scan(&shim, 5 * SECOND, WIRE_SCAN_OF_SAMPLES, 3);
    assert_verdicts(profile_of(&shim), NULL,
                    "lost nearly 1000\nlost partly 790\nsteady partly 210\n");
}

static void running_threads_excuse_few_rare_and_young_blocks(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    shim_lost(&shim, add_site(&shim, "few", 3), 0, 0, 3, 30);
    shim_lost(&shim, add_site(&shim, "enough", 4), 0, 0, 4, 40);
    shim_lost(&shim, add_site(&shim, "swapped", 10010), 0, 0, 10, 100);
    uint32_t busy = shim_frame(&shim, 0, PROGRAM_MODULE, "busy");
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, busy, 5 * SECOND, 4900 * MS, 1020, 10200);
    shim_heap(&shim, WIRE_HEAP_FREED, busy, 5 * SECOND, 4900 * MS, 1000, 10000);
    shim_lost(&shim, busy, 0, 4900 * MS, 20, 200);
    shim_scan(&shim, 5 * SECOND, WIRE_SCAN_OF_SAMPLES, 3);
    assert_verdicts(profile_of(&shim), NULL,
                    "lost enough 40\nunsure busy 200\nunsure swapped 100\n"
                    "unsure few 30\nsteady swapped 100000\n");
}

static void only_the_last_done_scan_counts_and_freed_blocks_were_not_lost(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = add_site(&shim, "site", 10);
    uint32_t freed = add_site(&shim, "freed", 5);
    shim_lost(&shim, site, 0, 0, 1, 10);
    shim_scan(&shim, SECOND, WIRE_SCAN_FROM_ROOTS, 0);
    shim_lost(&shim, site, 0, 0, 2, 20);
    shim_lost(&shim, freed, 0, 0, 5, 50);
    shim_scan(&shim, 2 * SECOND, WIRE_SCAN_FROM_ROOTS, 0);
    shim_lost(&shim, site, 0, 0, 3, 30);
    shim_record(&shim, WIRE_SCAN, AT(3 * SECOND), 0, WIRE_SCAN_NO_MEMORY, 0, 0, 0, 0, 0);
    shim_process(&shim, PID, 0, 4 * SECOND, WIRE_ORIGIN_EXEC);
    shim_heap(&shim, WIRE_HEAP_PRESENT, site, 4 * SECOND, 0, 10, 100);
    shim_lost(&shim, site, 0, 0, 4, 40);
    struct profile *profile = profile_of(&shim);
    assert_int_equal(profile->processes.items[1].scan_count, 3);
    assert_verdicts(profile, NULL, "lost site 20\nsteady site 80\n");
}

static void exec_forgets_a_scan_and_processes_merge(void **state)
{
    (void)state;
    static const uint32_t pids[] = {PID, PID + 1, PID + 2, PID};
    struct text file = {0};
    for (size_t i = 0; i < LENGTH_OF(pids); i++) {
        struct fake_shim shim = shim_start(i + 1, pids[i], (int64_t)i * MS);
        if (i < 3) {
            shim_lost(&shim, add_site(&shim, "site", 1), 0, 0, 1, 10);
            shim_scan(&shim, 3 * MS, WIRE_SCAN_FROM_ROOTS, 0);
        }
        shim_finish(&shim, &file);
    }
    struct profile *profile = profile_of_file(&file);
    assert_false(profile->processes.items[1].scan.is_done);
    assert_says(profile, "in 2 processes", "not looked for");
    assert_verdicts(profile, NULL, "lost site 20\n");
}

static void a_clean_program_gets_one_line_and_an_unseen_one_does_not(void **state)
{
    (void)state;
    for (int variant = 0; variant < 3; variant++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t caller = shim_frame(&shim, 0, PROGRAM_MODULE, "main");
        uint32_t buffer = shim_frame(&shim, caller, LIBC_MODULE, "_IO_file_doallocate");
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, buffer, MS, 0, 1, 4096);
        if (variant != 1)
            shim_scan(&shim, MS, WIRE_SCAN_FROM_ROOTS, 0);
        if (variant == 2)
            shim_record(&shim, WIRE_NOTE, WIRE_NOTE_ALLOCATOR_IN_PROGRAM, 0);
        shim_exit(&shim, MS);
        struct profile *profile = profile_of(&shim);
        if (variant == 0)
            assert_says(profile, "app (100), exit 0 after 1.00 ms. No leaks found.\n", "\n\n");
        else
            assert_says(profile, variant == 1 ? "no scan was made" : "own malloc", "No leaks");
        assert_int_equal(has_warning(profile, TYPE_LOST, "not-scanned"), variant == 1);
        assert_verdicts(profile, NULL, "");
    }
}

static void memory_that_the_allocator_keeps_is_called_fragmentation(void **state)
{
    (void)state;
    const uint64_t mebibyte = 1 << 20;
    for (uint64_t leaks = 0; leaks < 2; leaks++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        uint32_t site = add_site(&shim, "site", 1);
        for (int64_t second = 0; second <= 10; second++) {
            uint64_t bytes = 4 * mebibyte * (uint64_t)second;
            shim_record(&shim, WIRE_MEMORY, AT(second * SECOND), bytes + 3 * mebibyte, bytes, 0,
                        mebibyte);
            shim_heap(&shim, WIRE_HEAP_ALLOCATED, site, second * SECOND, second * SECOND,
                      100 * leaks, 4 * mebibyte * leaks);
        }
        struct profile *profile = profile_of(&shim);
        assert_says(profile, leaks ? "growing" : "40.0 MiB held by the allocator",
                    leaks ? "fragmentation" : "growing");
        assert_says(profile, leaks ? "+4.00 MiB/s" : "fragmentation", "No leaks");
        profile_free(profile);
    }
}

/* The whole is read every second, and its parts only at first and perhaps at the exit. */
static void an_old_reading_of_the_parts_misplaces_no_growth(void **state)
{
    (void)state;
    enum { LAST_SECOND = 20, MEBIBYTE = 1 << 20 };
    static const struct {
        int64_t last_early_second;
        bool is_read_at_exit;
        uint64_t allocator_mib; /* These two are of the 4 MiB that each second adds. */
        uint64_t mapped_mib;
        const char *said;
        const char *unsaid;
    } cases[] = {{4, false, 4, 0, "fragmentation", "smaps"},
                 {0, true, 4, 0, "fragmentation", "smaps"},
                 {0, true, 0, 0, "smaps", "fragmentation"},
                 {2, true, 0, 4, "RSS", "smaps"}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        shim_heap(&shim, WIRE_HEAP_ALLOCATED, add_site(&shim, "site", 1), 0, 0, 1, 100);
        for (int64_t second = 0; second <= LAST_SECOND; second++) {
            uint64_t step_bytes = MEBIBYTE * (uint64_t)second;
            uint64_t resident_bytes = 4 * step_bytes + MEBIBYTE;
            shim_record(&shim, WIRE_STATUS, AT(second * SECOND), 0, 0, resident_bytes);
            if (second <= cases[i].last_early_second ||
                (second == LAST_SECOND && cases[i].is_read_at_exit))
                shim_record(&shim, WIRE_MEMORY, AT(second * SECOND), resident_bytes,
                            cases[i].allocator_mib * step_bytes, cases[i].mapped_mib * step_bytes,
                            0);
        }
        shim_record(&shim, WIRE_END, AT(LAST_SECOND * SECOND), 0, 0);
        struct profile *profile = profile_of(&shim);
        assert_says(profile, cases[i].said, cases[i].unsaid);
        profile_free(profile);
    }
}

static void the_peak_is_the_highest_of_a_process_heaps(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t site = add_site(&shim, "site", 10);
    shim_record(&shim, WIRE_PEAK, AT(MS));
    shim_heap(&shim, WIRE_HEAP_FREED_SOON, site, 2 * MS, 0, 7, 70);
    shim_process(&shim, PID, 0, 3 * MS, WIRE_ORIGIN_EXEC);
    shim_heap(&shim, WIRE_HEAP_PRESENT, site, 3 * MS, 0, 3, 30);
    shim_record(&shim, WIRE_PEAK, AT(3 * MS));
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, (struct query){.type = TYPE_PEAK}, "site 100\n");
    assert_folded(profile, (struct query){.type = TYPE_SHORT_LIVED}, "site 70\n");
    assert_true(has_warning(profile, TYPE_MAPPED, "no-mappings"));
    profile_free(profile);
}

static void a_range_has_its_own_peak(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t early = shim_frame(&shim, 0, PROGRAM_MODULE, "early");
    uint32_t late = shim_frame(&shim, 0, PROGRAM_MODULE, "late");
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, early, SECOND, SECOND, 1, 30);
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, early, 2 * SECOND, 2 * SECOND, 1, 1000);
    shim_record(&shim, WIRE_PEAK, AT(2 * SECOND));
    shim_heap(&shim, WIRE_HEAP_FREED, early, 2 * SECOND, 2 * SECOND, 1, 1000);
    shim_heap(&shim, WIRE_HEAP_ALLOCATED, late, 5 * SECOND, 5 * SECOND, 1, 200);
    shim_heap(&shim, WIRE_HEAP_FREED, late, 7 * SECOND, 5 * SECOND, 1, 200);
    shim_exit(&shim, 9 * SECOND);
    struct profile *profile = profile_of(&shim);
    static const struct {
        int64_t from_us;
        int64_t to_us;
        int64_t bytes;
    } cases[] = {{0, 0, 1030},         {0, 1500 * MS, 30},   {1500 * MS, 3 * SECOND, 1030},
                 {3 * SECOND, 0, 230}, {6 * SECOND, 0, 230}, {8 * SECOND, 0, 30},
                 {10 * SECOND, 0, 0}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct query query = {
            .type = TYPE_PEAK, .from_us = cases[i].from_us, .to_us = cases[i].to_us};
        assert_int_equal(total_of(profile, query), cases[i].bytes);
    }
    profile_free(profile);
}

static void an_ending_says_what_became_of_a_process_unless_its_shim_did(void **state)
{
    (void)state;
    static const struct {
        enum own_ending how;
        bool has_own_end;
        const char *headline;
        const char *warning;
    } cases[] = {
        {OWN_ENDING_DETACHED, false, "still running", NULL},
        {OWN_ENDING_KILLED, false, "killed by SIGKILL", "killed"},
        {OWN_ENDING_OUT_OF_MEMORY, false, "killed for lack of memory", "oom-killed"},
        {OWN_ENDING_UNKNOWN, false, "died of an unknown cause", "died"},
        {OWN_ENDING_UNKNOWN, true, "exit 0", NULL},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct fake_shim shim = shim_start(1, PID, 0);
        if (cases[i].has_own_end)
            shim_exit(&shim, MS);
        own_write_ending(&shim.symbols, START_US + MS, (struct own_pids){.pid = PID}, cases[i].how,
                         9);
        struct profile *profile = profile_of(&shim);
        struct findings *findings = findings_new(profile, &(struct query){0});
        assert_string_equal(findings->ending, cases[i].headline);
        assert_int_equal(findings->warnings.count, cases[i].warning != NULL);
        assert_true(!cases[i].warning || has_warning(profile, TYPE_LIVE, cases[i].warning));
        findings_free(findings);
        profile_free(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_the_roots_exactly_the_lost_bytes_are_lost),
        cmocka_unit_test(a_global_is_named_when_it_holds_most_of_a_site),
        cmocka_unit_test(indirect_blocks_share_the_doubt_about_their_head),
        cmocka_unit_test(of_samples_a_site_that_is_nearly_all_unreferenced_is_all_lost),
        cmocka_unit_test(running_threads_excuse_few_rare_and_young_blocks),
        cmocka_unit_test(only_the_last_done_scan_counts_and_freed_blocks_were_not_lost),
        cmocka_unit_test(exec_forgets_a_scan_and_processes_merge),
        cmocka_unit_test(a_clean_program_gets_one_line_and_an_unseen_one_does_not),
        cmocka_unit_test(memory_that_the_allocator_keeps_is_called_fragmentation),
        cmocka_unit_test(an_old_reading_of_the_parts_misplaces_no_growth),
        cmocka_unit_test(the_peak_is_the_highest_of_a_process_heaps),
        cmocka_unit_test(a_range_has_its_own_peak),
        cmocka_unit_test(an_ending_says_what_became_of_a_process_unless_its_shim_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
