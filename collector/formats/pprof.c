#include "formats/pprof.h"

#include "analysis/imported.h"
#include "base/units.h"
#include "formats/gzip.h"
#include "formats/pprof_tables.h"
#include "formats/protobuf.h"
#include <string.h>

enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_STRING = 2, LABEL_NUMBER = 3 };

/* The columns of a Go heap profile, in its order. */
static const enum type_id heap_types[] = {TYPE_ALLOC_COUNT, TYPE_ALLOC, TYPE_LIVE_COUNT, TYPE_LIVE};

/* Other types keep their own names. */
static const char *const customary_names[TYPE_COUNT] = {
    [TYPE_ALLOC_COUNT] = "alloc_objects",
    [TYPE_ALLOC] = "alloc_space",
    [TYPE_LIVE_COUNT] = "inuse_objects",
    [TYPE_LIVE] = "inuse_space",
};

struct encoder {
    const struct profile *profile;
    const struct query *query;
    const struct pprof_options *options;
    struct catalogue catalogue;
    struct pprof_strings strings;
    size_t column_count;
    struct text message;
    struct text sample;
    struct text part;
};

static const char *column_name(const struct encoder *encoder, enum type_id type)
{
    return customary_names[type] ? customary_names[type] : format_type_name(encoder->profile, type);
}

static void add_value_type(struct encoder *encoder, enum pprof_field field, const char *name,
                           const char *unit)
{
    protobuf_add_number(&encoder->part, VALUE_TYPE_NAME, pprof_string(&encoder->strings, name));
    protobuf_add_number(&encoder->part, VALUE_TYPE_UNIT, pprof_string(&encoder->strings, unit));
    protobuf_move(&encoder->message, field, &encoder->part);
}

/* It has a string or a number. With neither, it is left out. */
static void add_label(struct encoder *encoder, const char *key, const char *string, uint32_t number)
{
    if (!*string && !number)
        return;
    protobuf_add_number(&encoder->part, LABEL_KEY, pprof_string(&encoder->strings, key));
    protobuf_add_number(&encoder->part, LABEL_STRING, pprof_string(&encoder->strings, string));
    protobuf_add_number(&encoder->part, LABEL_NUMBER, number);
    protobuf_move(&encoder->sample, SAMPLE_LABEL, &encoder->part);
}

static void add_span_path(struct text *path, const struct profile *profile, uint32_t index)
{
    const struct context *context = &profile->contexts.items[index];
    if (!context->has_span)
        return;
    add_span_path(path, profile, context->parent);
    if (!*context->key)
        text_format(path, "%s%s", path->length ? ";" : "", context->value);
}

/* Of several spans, or values of one key, the innermost counts. */
static void add_context_labels(struct encoder *encoder, uint32_t innermost)
{
    const struct profile *profile = encoder->profile;
    for (uint32_t at = innermost; at; at = profile->contexts.items[at].parent) {
        const struct context *context = &profile->contexts.items[at];
        uint32_t first = innermost;
        while (profile->contexts.items[first].key != context->key)
            first = profile->contexts.items[first].parent;
        if (first == at)
            add_label(encoder, *context->key ? context->key : "span", context->value, 0);
    }
    struct text path = {0};
    add_span_path(&path, profile, innermost);
    if (strchr(text_string(&path), ';'))
        add_label(encoder, "span_path", text_string(&path), 0);
    text_free(&path);
}

static void add_labels(struct encoder *encoder, uint32_t index)
{
    const struct thread *thread = &encoder->profile->threads.items[index];
    add_context_labels(encoder, context_of_thread(encoder->profile, index));
    if (!encoder->options->has_thread_labels)
        return;
    const struct process *process = &encoder->profile->processes.items[thread->process];
    add_label(encoder, "process", process->name, 0);
    add_label(encoder, "pid", "", process->pid);
    add_label(encoder, "thread", thread->name, 0);
    add_label(encoder, "tid", "", thread->tid);
}

static void add_label_set(struct encoder *encoder, const struct pprof_labels *labels)
{
    for (size_t i = 0; i < labels->list.count; i++)
        add_label(encoder, labels->list.items[i].key, labels->list.items[i].value, 0);
}

static void add_sample(struct encoder *encoder, const struct pprof_row *row)
{
    if (row->detail == PPROF_WHOLE_STACK)
        catalogue_trace(&encoder->catalogue, row->thread, row->stack);
    else
        catalogue_trace_leaf(&encoder->catalogue, row->stack);
    for (size_t i = 0; i < encoder->catalogue.path.count; i++)
        text_add_varint(&encoder->part, encoder->catalogue.path.items[i] + 1);
    protobuf_move(&encoder->sample, SAMPLE_LOCATIONS, &encoder->part);
    for (size_t i = 0; i < encoder->column_count; i++)
        text_add_varint(&encoder->part, (uint64_t)row->values[i]);
    protobuf_move(&encoder->sample, SAMPLE_VALUES, &encoder->part);
    if (encoder->options->label_sets)
        add_label_set(encoder, &encoder->options->label_sets[row->labels]);
    else
        add_labels(encoder, row->thread);
    protobuf_move(&encoder->message, PPROF_SAMPLE, &encoder->sample);
}

/* That of the fastest process; 0 if no rate is known. */
static uint64_t period_ns(const struct profile *profile, const struct type *type)
{
    uint32_t highest_hz = 0;
    for (size_t i = 1; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        uint32_t hz = type->sample_kinds & SAMPLE_WAITING ? process->wall_hz : process->cpu_hz;
        highest_hz = hz > highest_hz ? hz : highest_hz;
    }
    return highest_hz ? (uint64_t)SECOND_US * MICROSECOND_NS / highest_hz : 0;
}

static void add_period(struct encoder *encoder)
{
    const struct type *type = &type_table[encoder->options->types[0]];
    const char *name = column_name(encoder, encoder->options->types[0]);
    uint64_t period = 1;
    if (type->unit == UNIT_MICROSECONDS) {
        add_value_type(encoder, PPROF_PERIOD_TYPE, name, "nanoseconds");
        period = period_ns(encoder->profile, type);
    } else if (type->sample_kinds) {
        add_value_type(encoder, PPROF_PERIOD_TYPE, name, units_name(type->unit));
    } else {
        add_value_type(encoder, PPROF_PERIOD_TYPE, "space", units_name(UNIT_BYTES));
    }
    protobuf_add_number(&encoder->message, PPROF_PERIOD, period);
}

/* A snapshot is dated at the end of the range, and anything else at its start. */
static void add_times(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    const struct query *query = encoder->query;
    int64_t length_us = imported_knows_elapsed(profile) ? profile->end_us - profile->start_us : 0;
    int64_t to_us = query->to_us && query->to_us < length_us ? query->to_us : length_us;
    int64_t from_us =
        encoder->options->is_snapshot || query->from_us > to_us ? to_us : query->from_us;
    if (profile->start_unix_us)
        protobuf_add_number(&encoder->message, PPROF_TIME_NS,
                            ((uint64_t)profile->start_unix_us + (uint64_t)from_us) *
                                MICROSECOND_NS);
    protobuf_add_number(&encoder->message, PPROF_DURATION_NS,
                        (uint64_t)(to_us - from_us) * MICROSECOND_NS);
}

static void add_profile(struct encoder *encoder, const struct pprof_rows *rows)
{
    if (encoder->options->has_sample_counts)
        add_value_type(encoder, PPROF_SAMPLE_TYPE, "samples", units_name(UNIT_COUNT));
    for (size_t i = 0; i < encoder->options->type_count; i++) {
        enum type_id type = encoder->options->types[i];
        add_value_type(encoder, PPROF_SAMPLE_TYPE, column_name(encoder, type),
                       rows->is_in_nanoseconds[i] ? "nanoseconds"
                                                  : units_name(type_table[type].unit));
        if (type == encoder->query->type)
            protobuf_add_number(&encoder->message, PPROF_DEFAULT_SAMPLE_TYPE,
                                pprof_string(&encoder->strings, column_name(encoder, type)));
    }
    for (size_t i = 0; i < rows->list.count; i++)
        add_sample(encoder, &rows->list.items[i]);
    add_period(encoder);
    add_times(encoder);
    pprof_add_tables(&encoder->message, &encoder->catalogue, &encoder->strings);
}

void pprof_encode_rows(struct text *plain, const struct profile *profile, const struct query *query,
                       const struct pprof_rows *rows, const struct pprof_options *options)
{
    struct encoder encoder = {
        .profile = profile,
        .query = query,
        .options = options,
        .catalogue = {.profile = profile,
                      .group_by = query->group_by,
                      .max_depth = options->max_depth},
        .column_count = options->has_sample_counts + options->type_count,
    };
    add_profile(&encoder, rows);
    text_add_bytes(plain, encoder.message.bytes, encoder.message.length);
    text_free(&encoder.part);
    text_free(&encoder.sample);
    text_free(&encoder.message);
    catalogue_free(&encoder.catalogue);
}

bool pprof_encode(struct text *out, const struct profile *profile, const struct query *query,
                  const struct groundwork *groundwork, const struct pprof_options *options,
                  struct error *error)
{
    struct pprof_rows rows = pprof_gather(profile, query, groundwork, options);
    struct text plain = {0};
    pprof_encode_rows(options->is_gzipped ? &plain : out, profile, query, &rows, options);
    bool ok = !options->is_gzipped || gzip_add(out, &plain, error);
    text_free(&plain);
    pprof_rows_free(&rows);
    return ok;
}

struct pprof_options pprof_options_for(const enum type_id *type)
{
    bool has_siblings = customary_names[*type];
    return (struct pprof_options){
        .types = has_siblings ? heap_types : type,
        .type_count = has_siblings ? LENGTH_OF(heap_types) : 1,
        .has_sample_counts = type_table[*type].unit == UNIT_MICROSECONDS,
        .has_thread_labels = true,
        .is_snapshot = !type_table[*type].sample_kinds,
        .is_gzipped = true,
    };
}

bool pprof_write(FILE *out, const struct report *report, struct error *error)
{
    struct pprof_options options = pprof_options_for(&report->query->type);
    options.has_sample_counts &= imported_counts_samples(report->profile, report->query->type);
    struct text encoded = {0};
    bool ok = pprof_encode(&encoded, report->profile, report->query, &report->findings->groundwork,
                           &options, error);
    if (ok)
        fwrite(encoded.bytes, 1, encoded.length, out);
    text_free(&encoded);
    return ok;
}
