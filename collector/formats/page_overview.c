#include "formats/page_overview.h"

#include <string.h>

#include "base/memory.h"

static const struct page_column cost_columns[] = {{"thread", PAGE_DELTA},  {"stack", PAGE_DELTA},
                                                  {"wait", PAGE_PLAIN},    {"weight", PAGE_PLAIN},
                                                  {"samples", PAGE_PLAIN}, {"variance", PAGE_LOG}};

struct page_table *page_costs_table(struct page_pack *pack, enum type_id type)
{
    char *name = memory_format("costs.%s", type_table[type].name);
    struct page_table *table = page_pack_table(pack, name, cost_columns, LENGTH_OF(cost_columns));
    free(name);
    return table;
}

bool page_overview_has_tab(const struct report *report, enum type_id type)
{
    return !type_table[type].is_optional || type == report->query->type ||
           report->findings->types[type].total.weight;
}

static void add_pattern(struct text *flags, const char *flag, const char *pattern)
{
    if (!pattern)
        return;
    text_format(flags, "%s--%s ", flags->length ? " " : "", flag);
    text_add_clean(flags, pattern, strlen(pattern));
}

char *page_overview_filter(const struct query *query)
{
    struct text flags = {0};
    add_pattern(&flags, "process", query->process);
    add_pattern(&flags, "thread", query->thread);
    if (query->from_us)
        add_pattern(&flags, "from", units_show(UNIT_MICROSECONDS, (double)query->from_us).text);
    if (query->to_us)
        add_pattern(&flags, "to", units_show(UNIT_MICROSECONDS, (double)query->to_us).text);
    return text_take(&flags);
}

static json_t *describe_run(const struct report *report)
{
    const struct findings *findings = report->findings;
    const struct profile *profile = report->profile;
    char *filter = page_overview_filter(report->query);
    json_t *run = json_pack("{ss ss ss ss sI sI sI}", "command", findings->command, "headline",
                            findings->headline, "filter", filter, "type",
                            type_table[report->query->type].name, "startUnixUs",
                            (json_int_t)profile->start_unix_us, "lengthUs",
                            (json_int_t)(profile->end_us - profile->start_us), "idleThreads",
                            (json_int_t)findings->idle_thread_count);
    free(filter);
    return run;
}

static json_t *describe_warning(const struct warning *warning)
{
    if (!warning->code)
        return json_null();
    return memory_checked(json_pack("{ss ss ss}", "code", warning->code, "cause", warning->cause,
                                    "nextStep", warning->next_step));
}

static json_t *describe_sites(struct page_code *tables, const struct code *code,
                              const struct sites *sites)
{
    json_t *list = memory_checked(json_array());
    for (size_t i = 0; i < sites->top.count; i++) {
        const struct site *site = &sites->top.items[i];
        const struct function *functions = code->functions.items;
        json_t *described = json_pack(
            "{sI ss sI ss ss ss sI}", "func",
            (json_int_t)page_code_function(tables, &functions[site->function]), "file", site->file,
            "line", (json_int_t)site->line, "via", site->via ? functions[site->via].name : "",
            "caller", site->caller ? functions[site->caller].name : "", "on",
            site->on ? site->on : "", "weight", (json_int_t)site->cost.weight);
        json_array_append_new(list, memory_checked(described));
    }
    return list;
}

static json_t *describe_type(const struct report *report, enum type_id id, json_t *sites)
{
    const struct type *type = &type_table[id];
    const struct type_findings *found = &report->findings->types[id];
    return memory_checked(
        json_pack("{ss ss ss ss sb sI so so sI}", "name", type->name, "title", type->title,
                  "meaning", type->meaning, "unit", units_name(type->unit), "hasWaits",
                  (type->sample_kinds & SAMPLE_WAITING) != 0, "samples",
                  (json_int_t)found->total.samples, "empty", describe_warning(&found->empty),
                  "sites", sites, "sitesTotal", (json_int_t)found->sites.total.weight));
}

void page_overview_add(struct page_pack *pack, struct page_code *tables,
                       const struct report *report, bool all_types)
{
    const struct findings *findings = report->findings;
    json_t *warnings = memory_checked(json_array());
    for (size_t i = 0; i < findings->warnings.count; i++) {
        const struct warning *warning = &findings->warnings.items[i];
        if (all_types || warning->types & 1U << report->query->type)
            json_array_append_new(warnings, describe_warning(warning));
    }
    json_t *types = memory_checked(json_array());
    for (enum type_id id = 0; id < TYPE_COUNT; id++) {
        if (all_types ? !page_overview_has_tab(report, id) : id != report->query->type)
            continue;
        const struct sites *sites = &findings->types[id].sites;
        json_t *listed =
            all_types ? describe_sites(tables, &report->profile->code, sites) : json_array();
        json_array_append_new(types, describe_type(report, id, listed));
    }
    page_pack_set(pack, "run", describe_run(report));
    page_pack_set(pack, "warnings", warnings);
    page_pack_set(pack, "types", types);
}
