#include "formats/speedscope.h"

#include <inttypes.h>

#include "analysis/group_names.h"
#include "base/memory.h"
#include "formats/catalogue.h"
#include "formats/quoted.h"
#include "formats/sequence.h"

/* Speedscope knows its format by this exact string. */
#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct writer {
    FILE *out;
    const struct report *report;
    struct selection *selection;
    struct catalogue catalogue;
};

static const char *unit_name(enum unit unit)
{
    return unit == UNIT_COUNT ? "none" : units_name(unit);
}

static char *profile_name(const struct writer *writer, const struct step *first)
{
    const struct profile *profile = writer->report->profile;
    const char *title = type_table[writer->selection->type].title;
    if (!first || writer->catalogue.group_by != GROUP_NONE)
        return memory_copy_string(title);
    const struct thread *thread = &profile->threads.items[first->thread];
    const struct process *process = &profile->processes.items[thread->process];
    if (!thread->tid && !process->pid)
        return memory_copy_string(*thread->name ? thread->name : title);
    return group_name(profile, GROUP_THREAD, thread);
}

static const struct selected *entry_of(const struct writer *writer, const struct step *step)
{
    return &writer->selection->entries.items[step->entry];
}

/* Neighbours with one stack are drawn as one, so they are written as one. */
static void join_neighbours(const struct writer *writer, struct sequence *sequence)
{
    size_t kept = 0;
    for (size_t i = 0; i < sequence->steps.count; i++) {
        const struct step *step = &sequence->steps.items[i];
        struct step *last = kept ? &sequence->steps.items[kept - 1] : NULL;
        if (last && last->thread == step->thread &&
            entry_of(writer, last)->stack == entry_of(writer, step)->stack)
            last->weight += step->weight;
        else
            sequence->steps.items[kept++] = *step;
    }
    sequence->steps.count = kept;
}

static void write_stack(struct writer *writer, const struct step *step)
{
    struct catalogue *catalogue = &writer->catalogue;
    catalogue_trace(catalogue, step->thread, entry_of(writer, step)->stack);
    fputc('[', writer->out);
    for (size_t i = catalogue->path.count; i-- > 0;)
        fprintf(writer->out, "%u%c", catalogue_function_at(catalogue, i), i ? ',' : ']');
}

/* Gives its total. */
static int64_t write_profile(struct writer *writer, const struct step *steps, size_t count)
{
    FILE *out = writer->out;
    char *name = profile_name(writer, steps);
    fputs("{\"type\":\"sampled\",\"name\":", out);
    quoted_write(out, name);
    free(name);
    fprintf(out, ",\"unit\":\"%s\",\"samples\":[",
            unit_name(type_table[writer->selection->type].unit));
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_stack(writer, &steps[i]);
    }
    fputs("],\n\"weights\":[", out);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%s%" PRId64, i ? "," : "", steps[i].weight);
        total += steps[i].weight;
    }
    fprintf(out, "],\n\"startValue\":0,\"endValue\":%" PRId64 "}", total);
    return total;
}

/* A grouping asks for one graph, whose roots tell the threads apart. Gives the heaviest profile. */
static size_t write_profiles(struct writer *writer, const struct sequence *sequence)
{
    const struct step *steps = sequence->steps.items;
    size_t count = sequence->steps.count;
    if (!count || writer->catalogue.group_by != GROUP_NONE) {
        write_profile(writer, count ? steps : NULL, count);
        return 0;
    }
    size_t heaviest = 0;
    int64_t heaviest_total = 0;
    for (size_t first = 0, end = 0, number = 0; first < count; first = end, number++) {
        while (end < count && steps[end].thread == steps[first].thread)
            end++;
        fputs(number ? ",\n" : "", writer->out);
        int64_t total = write_profile(writer, &steps[first], end - first);
        if (total > heaviest_total) {
            heaviest = number;
            heaviest_total = total;
        }
    }
    return heaviest;
}

static void write_frame(FILE *out, const struct function *function)
{
    fputs("{\"name\":", out);
    quoted_write(out, function->name);
    quoted_write_declaration(out, function);
    fputc('}', out);
}

bool speedscope_write(FILE *out, const struct report *report, struct error *error)
{
    (void)error;
    struct writer writer = {
        .out = out,
        .report = report,
        .selection = report_selection(report),
        .catalogue = {.profile = report->profile, .group_by = report->query->group_by},
    };
    struct sequence sequence = sequence_of(report->profile, report->query, writer.selection);
    join_neighbours(&writer, &sequence);

    fputs("{\"$schema\":\"" SCHEMA "\",\"exporter\":\"prof\",\"name\":", out);
    quoted_write(out, report->findings->command);
    fputs(",\n\"profiles\":[\n", out);
    size_t heaviest = write_profiles(&writer, &sequence);
    fprintf(out, "],\n\"activeProfileIndex\":%zu,\"shared\":{\"frames\":[", heaviest);
    for (size_t i = 0; i < writer.catalogue.functions.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_frame(out, &writer.catalogue.functions.items[i]);
    }
    fputs("]}}\n", out);

    array_free(&sequence.steps);
    catalogue_free(&writer.catalogue);
    selection_free(writer.selection);
    return true;
}
