#include "fake_shim.h"

#include <string.h>

#include "recording/own_records.h"
#include "symbols/symbols.h"

enum { FULL_CHUNK_BYTES = 64 * 1024, CPU_HZ = 99, WALL_HZ = 49, LINE = 10 };

static const char *const module_paths[] = {"", "/nowhere/app", "/nowhere/libc.so.6"};

static void end_record(struct fake_shim *shim, uint32_t kind)
{
    encoder_record(&shim->out, kind);
    if (shim->out.payload.length >= FULL_CHUNK_BYTES)
        encoder_chunk(&shim->out, 0);
}

static void add_numbers(struct encoder *out, const uint64_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        encoder_number(out, fields[i]);
}

#define NUMBERS(out, ...)                                                                          \
    add_numbers(out, (const uint64_t[]){__VA_ARGS__}, LENGTH_OF(((const uint64_t[]){__VA_ARGS__})))

void shim_numbers(struct fake_shim *shim, uint32_t kind, const uint64_t *fields, size_t count)
{
    add_numbers(&shim->out, fields, count);
    end_record(shim, kind);
}

void shim_process(struct fake_shim *shim, uint32_t pid, int64_t start_us, int64_t at_us,
                  enum wire_origin origin)
{
    static const char arguments[] = "app\0--fast";
    NUMBERS(&shim->out, AT(at_us), AT(start_us), 0, pid, 1, origin, 0, 0, 2);
    encoder_string(&shim->out, "app");
    encoder_bytes(&shim->out, arguments, sizeof arguments);
    end_record(shim, WIRE_PROCESS);
}

struct fake_shim shim_start(uint64_t stream_id, uint32_t pid, int64_t at_us)
{
    return shim_join(stream_id, pid, at_us, at_us);
}

struct fake_shim shim_join(uint64_t stream_id, uint32_t pid, int64_t start_us, int64_t at_us)
{
    struct fake_shim shim = {.out.stream_id = stream_id,
                             .symbols.stream_id = ~stream_id,
                             .next_frame = WIRE_STACK_CUT + 1};
    shim_process(&shim, pid, start_us, at_us, WIRE_ORIGIN_EXEC);
    shim_record(&shim, WIRE_STATUS, AT(at_us), 0, 0, 0);
    shim_record(&shim, WIRE_SETTINGS, AT(at_us), CPU_HZ, WALL_HZ, WIRE_HEAP_AUTO, 0);
    shim_thread(&shim, MAIN_THREAD, pid, "app");
    for (uint32_t module = PROGRAM_MODULE; module <= LIBC_MODULE; module++) {
        NUMBERS(&shim.out, module, module == PROGRAM_MODULE ? WIRE_MODULE_PROGRAM : 0, 0, 0, 0);
        encoder_string(&shim.out, "id");
        encoder_string(&shim.out, module_paths[module]);
        end_record(&shim, WIRE_MODULE);
    }
    encoder_chunk(&shim.out, WIRE_CHUNK_CHECKPOINT);
    return shim;
}

void shim_thread(struct fake_shim *shim, uint32_t id, uint32_t tid, const char *name)
{
    NUMBERS(&shim->out, id, tid, AT(0));
    encoder_string(&shim->out, name);
    end_record(shim, WIRE_THREAD);
}

uint32_t shim_frame(struct fake_shim *shim, uint32_t parent, uint32_t module, const char *name)
{
    uint64_t address = 0;
    for (const char *next = name; *next; next++)
        address = hash_mix(address, (uint8_t)*next);
    shim_record(shim, WIRE_FRAME, shim->next_frame, parent, module, address);

    struct encoder *out = &shim->symbols;
    NUMBERS(out, 0, MODULE_HAS_LINES);
    encoder_string(out, "id");
    encoder_string(out, module_paths[module]);
    encoder_record(out, OWN_SYMBOL_MODULE);
    NUMBERS(out, address, false, 1, false);
    encoder_string(out, name);
    for (int place = 0; place < 2; place++) {
        encoder_string(out, module == PROGRAM_MODULE ? "/src/app.c" : "");
        encoder_number(out, LINE);
    }
    encoder_record(out, OWN_SYMBOL);
    if (out->payload.length >= FULL_CHUNK_BYTES)
        encoder_chunk(out, 0);
    return shim->next_frame++;
}

void shim_wall(struct fake_shim *shim, struct fake_wait wait)
{
    NUMBERS(&shim->out, wait.thread ? wait.thread : MAIN_THREAD, AT(wait.at_us), wait.elapsed_us,
            wait.still_us, wait.cpu_us, wait.queued_us, wait.state);
    if (wait.state == WIRE_THREAD_BLOCKED) {
        NUMBERS(&shim->out, wait.stack, wait.call + 1, wait.object_kind);
        encoder_string(&shim->out, wait.object ? wait.object : "");
        NUMBERS(&shim->out, 0, 0, wait.holder_tid);
    }
    end_record(shim, WIRE_WALL);
}

void shim_heap(struct fake_shim *shim, enum wire_heap_change change, uint32_t stack, int64_t at_us,
               int64_t birth_us, uint64_t blocks, uint64_t bytes)
{
    shim_record(shim, WIRE_HEAP, AT(at_us), change, WIRE_POOL_HEAP, stack, MAIN_THREAD,
                AT(birth_us), blocks, bytes, bytes, blocks * WIRE_BLOCK_SCALE);
}

void shim_finish(struct fake_shim *shim, struct text *file)
{
    struct encoder *encoders[] = {&shim->out, &shim->symbols};
    for (size_t i = 0; i < LENGTH_OF(encoders); i++) {
        encoder_chunk(encoders[i], 0);
        text_add_bytes(file, encoders[i]->chunks.bytes, encoders[i]->chunks.length);
        encoder_free(encoders[i]);
    }
}

enum chunk_result read_bytes(struct profile *profile, const struct text *file, size_t piece_bytes)
{
    struct chunk_reader reader = {.losses = &profile->losses};
    struct decoder *decoder = decoder_new(profile);
    struct error error;
    enum chunk_result result = CHUNK_WANTS_MORE;
    for (size_t offset = 0; offset < file->length && result == CHUNK_WANTS_MORE;) {
        size_t size = file->length - offset < piece_bytes ? file->length - offset : piece_bytes;
        memcpy(chunk_reader_room(&reader, size), file->bytes + offset, size);
        chunk_reader_fill(&reader, size);
        offset += size;
        struct chunk chunk;
        while ((result = chunk_reader_next(&reader, offset == file->length, &chunk)) == CHUNK_WHOLE)
            decoder_add(decoder, &chunk, &error);
    }
    if (!decoder_finish(decoder, &error))
        result = CHUNK_HOPELESS;
    decoder_free(decoder);
    chunk_reader_free(&reader);
    struct symbols *symbols = symbols_new(profile, NULL);
    symbols_resolve(symbols);
    symbols_free(symbols);
    return result;
}

struct profile *profile_of_file(struct text *file)
{
    struct profile *profile = profile_new();
    assert_int_equal(read_bytes(profile, file, FULL_CHUNK_BYTES), CHUNK_WANTS_MORE);
    text_free(file);
    return profile;
}

struct profile *profile_of(struct fake_shim *shim)
{
    struct text file = {0};
    shim_finish(shim, &file);
    return profile_of_file(&file);
}

char *render(const struct profile *profile, const char *format, struct query query)
{
    char *output = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&output, &length);
    struct findings *findings = findings_new(profile, &query);
    struct report report = {
        .profile = profile, .query = &query, .findings = findings, .recording = "app.prof"};
    struct error error;
    assert_true(format_named(format)->write(out, &report, &error));
    fclose(out);
    findings_free(findings);
    return output;
}

void assert_folded(const struct profile *profile, struct query query, const char *expected)
{
    char *folded = render(profile, "folded", query);
    assert_string_equal(folded, expected);
    free(folded);
}

int64_t total_of(const struct profile *profile, struct query query)
{
    struct selection *selection = selection_new(profile, &query);
    int64_t total = selection->total.weight;
    selection_free(selection);
    return total;
}

bool has_warning(const struct profile *profile, enum type_id type, const char *code)
{
    struct findings *findings = findings_new(profile, &(struct query){0});
    bool found = false;
    const struct warning *warning;
    for (size_t next = 0; (warning = findings_next_warning(findings, 1U << type, &next));) {
        assert_true(*warning->cause && *warning->next_step);
        found |= strcmp(warning->code, code) == 0;
    }
    findings_free(findings);
    return found;
}
