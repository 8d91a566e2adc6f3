/* Whatever happens to a recording, what is whole is read and the rest is reported. */
#include "support/fake_shim.h"

#include <string.h>
#include <sys/syscall.h>

enum { SAMPLE_CHUNKS = 3 };

static const struct query cpu = {.type = TYPE_CPU};

/* Each chunk after the first two holds a sample of 1 ms, and ends at its entry in `ends`. */
static struct text make_file(size_t ends[SAMPLE_CHUNKS])
{
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    encoder_chunk(&shim.out, 0);
    for (int i = 0; i < SAMPLE_CHUNKS; i++) {
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT((i + 1) * MS), work, MS);
        encoder_chunk(&shim.out, 0);
        ends[i] = shim.out.chunks.length;
    }
    struct text file = {0};
    shim_finish(&shim, &file);
    return file;
}

static void pieces_of_any_size_give_the_same_profile(void **state)
{
    (void)state;
    size_t ends[SAMPLE_CHUNKS];
    struct text file = make_file(ends);
    for (size_t piece_bytes = 1; piece_bytes <= file.length; piece_bytes++) {
        struct profile *profile = profile_new();
        assert_int_equal(read_bytes(profile, &file, piece_bytes), CHUNK_WANTS_MORE);
        assert_folded(profile, cpu, "work 3000\n");
        assert_memory_equal(&profile->losses, &(struct losses){0}, sizeof profile->losses);
        profile_free(profile);
    }
    text_free(&file);
}

static void a_cut_anywhere_keeps_the_whole_chunks_and_warns(void **state)
{
    (void)state;
    size_t ends[SAMPLE_CHUNKS];
    struct text file = make_file(ends);
    for (size_t length = ends[SAMPLE_CHUNKS - 1] - 1; length > 0; length--) {
        text_truncate(&file, length);
        struct profile *profile = profile_new();
        assert_int_equal(read_bytes(profile, &file, length), CHUNK_WANTS_MORE);
        assert_int_equal(total_of(profile, cpu), MS * ((length >= ends[0]) + (length >= ends[1])));
        assert_true(has_warning(profile, TYPE_CPU, "cut-recording") ||
                    has_warning(profile, TYPE_CPU, "unfinished"));
        profile_free(profile);
    }
    text_free(&file);
}

static void a_torn_or_altered_chunk_costs_only_itself(void **state)
{
    (void)state;
    size_t ends[SAMPLE_CHUNKS];
    struct text file = make_file(ends);
    for (size_t offset = ends[0] + 1; offset < ends[1]; offset++) {
        struct text damaged[2] = {{0}};
        text_add_bytes(&damaged[0], file.bytes, offset);
        text_add_bytes(&damaged[0], file.bytes + ends[1], file.length - ends[1]);
        text_add_bytes(&damaged[1], file.bytes, file.length);
        damaged[1].bytes[offset] ^= 1;
        for (size_t i = 0; i < LENGTH_OF(damaged); i++) {
            struct profile *profile = profile_of_file(&damaged[i]);
            assert_folded(profile, cpu, "work 2000\n");
            assert_int_equal(profile->losses.gaps, 1);
            assert_int_equal(profile->losses.missed_chunks, 1);
            assert_true(has_warning(profile, TYPE_CPU, "gaps"));
            profile_free(profile);
        }
    }
    text_free(&file);
}

static void repeated_chunks_count_once(void **state)
{
    (void)state;
    size_t ends[SAMPLE_CHUNKS];
    struct text file = make_file(ends);
    struct text copy = make_file(ends);
    text_add_bytes(&file, copy.bytes, copy.length);
    struct profile *profile = profile_of_file(&file);
    assert_folded(profile, cpu, "work 3000\n");
    profile_free(profile);
    text_free(&copy);
}

static void new_kinds_and_fields_are_skipped_but_short_records_are_counted(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t work = shim_frame(&shim, 0, PROGRAM_MODULE, "work");
    shim_record(&shim, 40, 1, 2, 3);
    shim_record(&shim, 200, 1, 2, 3);
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(MS), work, MS, 77, 88);
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(MS), work);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "work 1000\n");
    assert_int_equal(profile->losses.bad_records, 1);
    assert_true(has_warning(profile, TYPE_CPU, "bad-records"));
    profile_free(profile);
}

static void assert_refused(struct text *file, enum chunk_result expected)
{
    struct profile *profile = profile_new();
    assert_int_equal(read_bytes(profile, file, WIRE_CHUNK_MAX_BYTES), expected);
    profile_free(profile);
    text_free(file);
}

static void false_markers_and_absurd_amounts_are_refused(void **state)
{
    (void)state;
    struct text file = {0};
    struct wire_chunk_header header = {
        .marker = WIRE_MARKER, .version = WIRE_VERSION, .stored_bytes = WIRE_CHUNK_MAX_BYTES};
    while (file.length < 2 * (size_t)WIRE_CHUNK_MAX_BYTES)
        text_add_bytes(&file, &header, sizeof header);
    assert_refused(&file, CHUNK_HOPELESS);

    struct fake_shim shim = shim_start(1, PID, 0);
    for (int i = 0; i < 1000; i++)
        shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(MS), 0, UINT64_C(1) << 56);
    shim_finish(&shim, &file);
    assert_refused(&file, CHUNK_HOPELESS);
}

static void a_stack_past_the_limit_is_marked_as_cut(void **state)
{
    (void)state;
    struct fake_shim shim = shim_start(1, PID, 0);
    uint32_t stack = 0;
    for (int depth = 0; depth < WIRE_STACK_MAX_FRAMES + 3; depth++)
        stack = shim_frame(&shim, stack, PROGRAM_MODULE, "deep");
    shim_record(&shim, WIRE_CPU, MAIN_THREAD, AT(MS), stack, MS);
    struct profile *profile = profile_of(&shim);
    assert_folded(profile, cpu, "[truncated];deep;deep 1000\n");
    profile_free(profile);
}

static void add_random_record(struct fake_shim *shim)
{
    static const uint64_t values[] = {
        0, 1, 2, 3, 4, 5, SYS_futex + 1, AT(MS), AT(9 * MS), UINT32_MAX, UINT64_C(1) << 52};
    uint64_t fields[16];
    size_t count = 4 + (size_t)random() % (LENGTH_OF(fields) - 3);
    for (size_t i = 0; i < count; i++)
        fields[i] = values[random() % (random() % 3 ? 4 : (long)LENGTH_OF(values))];
    uint32_t kind =
        random() % 8 ? 1 + random() % WIRE_END : WIRE_FIRST_COLLECTOR_KIND + random() % 5;
    shim_numbers(shim, kind, fields, count);
}

/* Under the sanitizers, this also finds any bad access or overflow on the way. */
static void nonsense_with_good_checksums_gives_a_consistent_report(void **state)
{
    (void)state;
    srandom(1);
    for (int round = 0; round < 300; round++) {
        struct text file = {0};
        for (uint64_t stream = 1; stream <= 2; stream++) {
            struct fake_shim shim = shim_start(stream, PID, 0);
            for (int i = 0; i < 200; i++) {
                add_random_record(&shim);
                if (random() % 40 == 0)
                    encoder_chunk(&shim.out, 0);
            }
            shim_finish(&shim, &file);
        }
        struct profile *profile = profile_of_file(&file);
        struct query query = {.type = round % TYPE_COUNT, .group_by = round % 3};
        bool is_of_time = type_table[query.type].unit == UNIT_MICROSECONDS;
        for (size_t i = 0; i < format_table_length; i++) {
            if (is_of_time || strcmp(format_table[i].name, "cpuprofile") != 0)
                free(render(profile, format_table[i].name, query));
        }
        char *folded = render(profile, "folded", query);
        int64_t sum = 0;
        for (char *line = strtok(folded, "\n"); line; line = strtok(NULL, "\n"))
            sum += strtoll(strrchr(line, ' '), NULL, 10);
        assert_int_equal(sum, total_of(profile, query));
        free(folded);
        profile_free(profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_of_any_size_give_the_same_profile),
        cmocka_unit_test(a_cut_anywhere_keeps_the_whole_chunks_and_warns),
        cmocka_unit_test(a_torn_or_altered_chunk_costs_only_itself),
        cmocka_unit_test(repeated_chunks_count_once),
        cmocka_unit_test(new_kinds_and_fields_are_skipped_but_short_records_are_counted),
        cmocka_unit_test(false_markers_and_absurd_amounts_are_refused),
        cmocka_unit_test(a_stack_past_the_limit_is_marked_as_cut),
        cmocka_unit_test(nonsense_with_good_checksums_gives_a_consistent_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
