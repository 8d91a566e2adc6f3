#include "stream/writer.h"

#include "stream/outputs.h"

static uint8_t records[CHUNK_MAX_BYTES];
static uint8_t sealed_bytes[sizeof(struct wire_chunk_header) + CHUNK_MAX_BYTES];
static struct chunk chunk = {.bytes = records};
static uint32_t sequence;
static uint32_t samples;
static bool opens_checkpoint;

/* The run of CPU samples that is the chunk's last record, and is still open. */
static struct {
    uint32_t length;
    uint64_t time_us;
} run;

static void end_run(void)
{
    if (run.length)
        chunk_end_record(&chunk);
    run.length = 0;
}

void writer_reset(void)
{
    run.length = 0;
    chunk.size_bytes = 0;
    sequence = 0;
    samples = 0;
}

void writer_flush(void)
{
    end_run();
    if (chunk.size_bytes == 0)
        return;
    struct sealed_chunk sealed = chunk_seal(&chunk, sequence++, opens_checkpoint, sealed_bytes);
    sealed.samples = samples;
    samples = 0;
    opens_checkpoint = false;
    outputs_send(&sealed);
}

void writer_begin_checkpoint(void)
{
    writer_flush();
    opens_checkpoint = true;
}

struct chunk *writer_begin_record(enum wire_record_kind kind)
{
    end_run();
    if (chunk.size_bytes + CHUNK_RECORD_MAX_BYTES > sizeof records)
        writer_flush();
    samples += kind == WIRE_WALL || kind == WIRE_HEAP;
    chunk_begin_record(&chunk, kind);
    return &chunk;
}

void writer_end_record(void)
{
    chunk_end_record(&chunk);
}

/* A busy thread's sample comes its own CPU time after the last, so its time takes one byte. */
void writer_add_cpu(uint32_t thread_id, uint64_t time_us, uint32_t stack, struct cpu_weight weight)
{
    if (!run.length || run.length == WIRE_RUN_MAX_SAMPLES)
        run.time_us = writer_begin_record(WIRE_CPU_SAMPLES)->base_us;
    chunk_add_number(&chunk, thread_id);
    chunk_add_number(&chunk, stack);
    chunk_add_number(&chunk, weight.clock_us);
    chunk_add_time_from(&chunk, run.time_us + weight.clock_us, time_us);
    chunk_add_number(&chunk, weight.periods);
    chunk_add_number(&chunk, weight.nominal_us);
    run.time_us = time_us;
    run.length++;
    samples++;
}

void writer_add_trace(const struct trace_ids *ids)
{
    if (!*ids->trace)
        return;
    struct chunk *out = writer_begin_record(WIRE_TRACE);
    chunk_add_text(out, ids->trace);
    chunk_add_text(out, ids->span);
    writer_end_record();
}
