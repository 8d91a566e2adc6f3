#include "import/importer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/strings.h"

enum { MAX_THREADS = 1000000, MAX_NOTES = 16 };

static const double notable_rounding_share = 0.01;

struct importer importer_start(struct profile *profile, const char *name, const char *format,
                               struct error *error)
{
    profile_cover(profile, profile->end_us);
    return (struct importer){.profile = profile,
                             .error = error,
                             .name = name,
                             .format = format,
                             .command = code_name(&profile->code, path_base_name(name)),
                             .default_type = TYPE_LEFT_OUT,
                             .base_us = profile->end_us,
                             .first_process = profile->processes.count,
                             .first_thread = profile->threads.count};
}

void importer_free(struct importer *importer)
{
    map_free(&importer->processes);
    map_free(&importer->threads);
    map_free(&importer->heaps);
    map_free(&importer->lasting_index);
    array_free(&importer->lasting_frames);
    map_free(&importer->remainder_index);
    array_free(&importer->remainders);
}

bool importer_fail(struct importer *importer, const char *format, ...)
{
    if (importer->failed)
        return false;
    importer->failed = true;
    char cause[ERROR_MAX_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct text clean = {0};
    if (importer->place_noun)
        text_format(&clean, ", %s %zu", importer->place_noun, importer->place);
    text_add(&clean, ": ");
    text_add_clean(&clean, cause, strlen(cause));
    error_set(importer->error, "%s%s", importer->name, text_string(&clean));
    text_free(&clean);
    return error_advise(importer->error,
                        "It was read as a %s profile. Correct it there, or export it again.",
                        importer->format);
}

bool importer_exceed(struct importer *importer, double limit, const char *what)
{
    if (importer->failed)
        return false;
    importer_fail(importer, "it passes the limit of %s %s", units_count(limit).text, what);
    return error_advise(importer->error, "Check that the file is whole, or profile a smaller job.");
}

void importer_note(struct importer *importer, const char *code, const char *predicate,
                   const char *next_step)
{
    struct imports *imports = &importer->profile->imports;
    if (imports->notes.count == MAX_NOTES)
        return;
    char *sentence = memory_format("%s %s", path_base_name(importer->name), predicate);
    const char *cause = code_name(&importer->profile->code, sentence);
    free(sentence);
    for (size_t i = 0; i < imports->notes.count; i++) {
        if (imports->notes.items[i].cause == cause)
            return;
    }
    array_push(&imports->notes, (struct import_note){code, cause, next_step});
}

static uint32_t process_for(struct importer *importer, uint32_t pid)
{
    uint32_t *index = map_at(&importer->processes, pid, 0);
    if (*index == MAP_ABSENT) {
        *index = profile_add_process(importer->profile, pid);
        struct process *process = &importer->profile->processes.items[*index];
        process->ending = PROCESS_IMPORTED;
        process->name = process->command = importer->command;
    }
    return *index;
}

uint32_t importer_thread(struct importer *importer, uint32_t pid, uint32_t tid, const char *name)
{
    struct profile *profile = importer->profile;
    if (importer->threads.count > MAX_THREADS)
        return importer_exceed(importer, MAX_THREADS, "threads");
    name = names_clean(&profile->code.names, name, strnlen(name, IMPORT_THREAD_NAME_BYTES));
    /* Without an id, only its name tells a thread from the rest. */
    uint32_t *index = map_at(&importer->threads, tid ? tid : (uintptr_t)name, pid);
    bool names_process =
        pid && *name && (pid == tid || map_get(&importer->processes, pid, 0) == MAP_ABSENT);
    uint32_t number = tid || !*name ? tid : (uint32_t)importer->threads.count;
    if (*index == MAP_ABSENT)
        *index = profile_add_thread(profile, process_for(importer, pid), number);
    struct thread *thread = &profile->threads.items[*index];
    struct process *process = &profile->processes.items[thread->process];
    thread->name = *name ? name : process->name;
    if (names_process)
        process->name = process->command = name;
    return *index;
}

void importer_hold(struct importer *importer, enum type_id type)
{
    if (type == TYPE_LEFT_OUT)
        return;
    importer->types |= 1U << type;
    if (importer->default_type == TYPE_LEFT_OUT)
        importer->default_type = type;
}

enum type_id importer_event_type(struct importer *importer, const char *name)
{
    const char **names = importer->profile->imports.event_names;
    name = code_name(&importer->profile->code, name);
    for (size_t i = 0; i < IMPORT_EVENT_KINDS; i++) {
        if (!names[i])
            names[i] = name;
        if (names[i] == name)
            return (enum type_id)(TYPE_EVENTS + i);
    }
    _Static_assert(IMPORT_EVENT_KINDS == 4, "the note gives the number");
    importer_note(importer, "events-left-out",
                  "has events that are left out: a profile keeps only the first 4 kinds.",
                  "Make the file with only the events that you need.");
    return TYPE_LEFT_OUT;
}

double importer_unit_us(const char *unit)
{
    static const struct {
        const char *name;
        double us;
    } units[] = {
        {"nanoseconds", 1e-3}, {"microseconds", 1}, {"milliseconds", 1e3}, {"seconds", 1e6}};
    for (size_t i = 0; i < LENGTH_OF(units); i++) {
        if (strcmp(unit, units[i].name) == 0)
            return units[i].us;
    }
    return 0;
}

/* A file says only when a thread was sampled, so each is given the whole of the file's span. */
static void span_processes(struct importer *importer)
{
    struct profile *profile = importer->profile;
    int64_t start_us = profile->recording_count ? importer->base_us : profile->start_us;
    for (size_t i = importer->first_process; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        process->start_us = process->program_start_us = start_us;
        process->end_us = profile->end_us;
    }
    for (size_t i = importer->first_thread; i < profile->threads.count; i++) {
        profile->threads.items[i].start_us = start_us;
        profile->threads.items[i].end_us = profile->end_us;
    }
}

bool importer_finish(struct importer *importer)
{
    struct profile *profile = importer->profile;
    struct imports *imports = &profile->imports;
    if (importer->failed)
        return false;
    if (fabs(importer->rounded_total - importer->given_total) >
        notable_rounding_share * importer->given_total)
        importer_note(importer, "rounded",
                      "has weights so small that rounding them moved the total by over 1%.",
                      "Write them in a smaller unit, as whole numbers.");
    if (!importer->has_costs)
        importer_thread(importer, 0, 0, "");
    span_processes(importer);
    if (!importer->has_zero) {
        imports->untimed_file = code_name(&profile->code, importer->name);
        imports->untimed_us += llround(fmin(fmax(importer->duration_us, 0), IMPORT_MAX_AMOUNT));
        imports->lacks_duration |= importer->duration_us <= 0;
    }
    if (!profile->recording_count++)
        profile->start_unix_us = importer->start_unix_us;
    if (!imports->count++) {
        imports->format = importer->format;
        imports->default_type =
            importer->default_type == TYPE_LEFT_OUT ? TYPE_CPU : importer->default_type;
    }
    imports->types |= importer->types;
    imports->lacked_types |= ~importer->types;
    profile->launch = (struct launch){0};
    return true;
}
