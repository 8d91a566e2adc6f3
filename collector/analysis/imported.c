#include "analysis/imported.h"

bool imported_is_all(const struct profile *profile)
{
    return profile->imports.count && profile->imports.count == profile->recording_count;
}

bool imported_holds(const struct profile *profile, enum type_id type)
{
    return profile->imports.types & 1U << type ||
           (type < TYPE_SAMPLES && !imported_is_all(profile));
}

bool imported_counts_samples(const struct profile *profile, enum type_id type)
{
    return !(profile->imports.uncounted_types & 1U << type);
}

bool imported_knows_elapsed(const struct profile *profile)
{
    return !profile->imports.lacks_duration;
}

static const char *event_name(const struct profile *profile, enum type_id type)
{
    return type >= TYPE_EVENTS ? profile->imports.event_names[type - TYPE_EVENTS] : NULL;
}

struct type imported_type(const struct profile *profile, enum type_id type)
{
    struct type row = type_table[type];
    if (event_name(profile, type))
        row.title = event_name(profile, type);
    return row;
}

void imported_list_types(struct text *list, const struct profile *profile, uint32_t types)
{
    const char *separator = "";
    for (enum type_id type = 0; type < TYPE_COUNT; type++) {
        if (!(types & profile->imports.types & 1U << type))
            continue;
        text_format(list, "%s%s", separator, type_table[type].name);
        if (event_name(profile, type))
            text_format(list, " (%s)", event_name(profile, type));
        separator = ", ";
    }
}

void imported_choose_type(struct profile *profile, struct query *query)
{
    enum type_id own = profile->imports.default_type;
    if (!imported_is_all(profile) || query->type != TYPE_CPU)
        return;
    bool measures_work = own == TYPE_WALL || own >= TYPE_SAMPLES;
    if (!query->has_type) {
        query->type = own;
    } else if (measures_work && !imported_holds(profile, TYPE_CPU)) {
        query->type = own;
        array_push(&profile->imports.notes,
                   (struct import_note){
                       "other-type", "No file states CPU time, so this shows what they do measure.",
                       "Leave out --type."});
    }
}

bool imported_check_range(const struct profile *profile, const struct query *query,
                          struct error *error)
{
    if (!profile->imports.untimed_file || (!query->from_us && !query->to_us))
        return true;
    error_set(error, "%s does not say when its costs fell, so it has no time ranges",
              profile->imports.untimed_file);
    return error_advise(error, "Leave out --from and --to.");
}

static void add_files(struct text *line, const struct profile *profile)
{
    size_t imports = profile->imports.count;
    size_t recordings = profile->recording_count - imports;
    if (recordings)
        text_format(line, "%zu recording%s and ", recordings, units_plural((double)recordings));
    if (profile->recording_count == 1)
        text_format(line, "%s profile", profile->imports.format);
    else
        text_format(line, "%zu imported profile%s", imports, units_plural((double)imports));
}

void imported_revise(struct findings *findings, const struct profile *profile,
                     const struct query *query)
{
    if (!profile->imports.count)
        return;
    findings->elapsed_us += profile->imports.untimed_us;
    findings->cpu_us = findings->types[TYPE_CPU].total.weight;
    findings->stack_samples = findings->complete_samples = 0;
    jobs_free(&findings->jobs);
    findings->jobs = (struct jobs){0};

    struct text line = {0};
    add_files(&line, profile);
    if (imported_knows_elapsed(profile) && findings->elapsed_us)
        text_format(&line, ", covering %s", units_time(findings->elapsed_us).text);
    struct type type = imported_type(profile, query->type);
    if (imported_holds(profile, query->type))
        text_format(&line, ", %s %s in all", type.title,
                    units_show(type.unit, (double)findings->types[query->type].total.weight).text);
    if (findings->process_count > profile->recording_count)
        text_format(&line, ", %zu processes", findings->process_count);
    if (findings->thread_count > findings->process_count)
        text_format(&line, ", %zu threads", findings->thread_count);
    free(findings->headline);
    findings->headline = text_take(&line);
    *findings->ending = '\0';
}
