#include "formats/summary_parts.h"

#include "analysis/function_names.h"
#include "analysis/imported.h"
#include "base/strings.h"
#include "formats/row_names.h"
#include "formats/table.h"

enum {
    MAX_COMMAND_CHARACTERS = 48,
    MAX_NAME_CHARACTERS = 64,
    MAX_ASIDE_CHARACTERS = 40,
    MAX_WAIT_CHARACTERS = 56,
    USUAL_COLUMNS = 100
};

static const double min_row_share = 0.01;

const char *summary_style(const struct report *report, const char *code)
{
    return report->colour ? code : "";
}

static void add_name(struct text *text, const char *name, size_t max_characters)
{
    struct text brief = {0};
    name_add_brief(&brief, name);
    text_add_cut(text, text_string(&brief), max_characters);
    text_free(&brief);
}

void summary_add_place(struct text *text, const struct report *report, const char *name,
                       const char *file, uint32_t line)
{
    row_name_add(text, &report->profile->code, name, MAX_NAME_CHARACTERS);
    if (!*file)
        return;
    text_format(text, "  %s", summary_style(report, STYLE_DIM));
    text_add_cut(text, path_base_name(file), MAX_ASIDE_CHARACTERS);
    if (line)
        text_format(text, ":%u", line);
    text_add(text, summary_style(report, STYLE_PLAIN));
}

/* The program's folder is the least telling part of a long command, and its middle comes next:
 * a compiler's flags lie between its name and its file. */
void summary_add_command(struct text *text, const char *command, size_t max_characters)
{
    for (const char *next = command; *command != '\'' && *next && *next != ' '; next++) {
        if (*next == '/')
            command = next + 1;
    }
    size_t left = string_characters(command);
    if (left <= max_characters) {
        text_add(text, command);
        return;
    }
    size_t head_characters = max_characters / 3;
    text_add_cut(text, command, head_characters);
    for (; left > max_characters - head_characters; left--)
        command = string_next_character(command);
    text_add(text, command);
}

void summary_write_headline(FILE *out, const struct report *report)
{
    if (report->profile->title)
        fprintf(out, "%s%s%s\n", summary_style(report, STYLE_BOLD), report->profile->title,
                summary_style(report, STYLE_PLAIN));
    struct text cut = {0};
    summary_add_command(&cut, report->findings->command, MAX_COMMAND_CHARACTERS);
    fprintf(out, "%s%s%s: %s\n", summary_style(report, STYLE_BOLD), text_string(&cut),
            summary_style(report, STYLE_PLAIN), report->findings->headline);
    text_free(&cut);
}

void summary_add_site(struct text *text, const struct report *report, const struct site *site,
                      const struct type *type)
{
    const struct function *functions = report->profile->code.functions.items;
    const struct function *function = &functions[site->function];
    summary_add_place(text, report, function->name, site->file, site->line);
    row_name_add_binary(text, &report->profile->code, function);
    if (site->unnamed) {
        text_format(text, " %s→ ", summary_style(report, STYLE_DIM));
        add_name(text, functions[site->unnamed].name, MAX_ASIDE_CHARACTERS);
        text_add(text, summary_style(report, STYLE_PLAIN));
    }
    if (site->via && functions[site->via].kind == FUNCTION_NAMED) {
        text_add(text, " (via ");
        add_name(text, functions[site->via].name, MAX_ASIDE_CHARACTERS);
        text_add(text, ")");
    }
    if (site->caller &&
        (!type->sample_kinds || site->is_split || function->kind == FUNCTION_UNNAMED)) {
        text_add(text, " ← ");
        add_name(text, functions[site->caller].name, MAX_ASIDE_CHARACTERS);
    }
}

void summary_write_sites(FILE *out, const struct report *report, enum type_id id, size_t max_rows)
{
    const struct type row = imported_type(report->profile, id);
    const struct type *type = &row;
    const struct sites *sites = &report->findings->types[id].sites;
    if (!sites->top.count)
        return;
    bool has_waits = sites->top.items[0].on != NULL;
    bool is_heap = !type->sample_kinds;
    struct table table = {.column_count = 3 + has_waits};
    table_add_capitals(&table, type->title);
    table_add(&table, "SHARE");
    if (has_waits)
        table_add(&table, "ON");
    table_add(&table, "WHERE");
    const char *unseen = coverage_headline(report->findings->coverage, 1U << id);
    if (is_heap)
        text_format(array_last(&table.cells), " (%s%s %s%s%s)",
                    sites->total.variance > 0 ? "about " : "",
                    units_show(type->unit, (double)sites->total.weight).text,
                    coverage_first_lack(report->findings->coverage, 1U << id) ? "seen" : "in all",
                    unseen ? "; " : "", unseen ? unseen : "");

    for (size_t i = 0; i < sites->top.count && i < max_rows; i++) {
        const struct site *site = &sites->top.items[i];
        double weight = (double)site->cost.weight;
        if (i && !report->limit && weight < min_row_share * (double)sites->total.weight)
            break;
        table_add(&table, units_show(type->unit, weight).text);
        table_add(&table, units_share(weight, (double)sites->total.weight).text);
        if (has_waits)
            text_add_cut(table_cell(&table), site->on, MAX_WAIT_CHARACTERS);
        summary_add_site(table_cell(&table), report, site, type);
    }
    fputc('\n', out);
    table_finish(&table, out, report->colour);
}

void summary_write_warning(FILE *out, const struct report *report, const struct warning *warning)
{
    size_t columns = report->columns ? report->columns : USUAL_COLUMNS;
    bool fits = string_characters(warning->cause) + string_characters(warning->next_step) < columns;
    fprintf(out, "%s%s%s%s%s\n", summary_style(report, STYLE_YELLOW), warning->cause,
            summary_style(report, STYLE_PLAIN), fits ? " " : "\n  ", warning->next_step);
}

void summary_write_warnings(FILE *out, const struct report *report, uint32_t types)
{
    const char *lead = "\n";
    const struct warning *warning;
    for (size_t next = 0; (warning = findings_next_warning(report->findings, types, &next));) {
        fputs(lead, out);
        summary_write_warning(out, report, warning);
        lead = "";
    }
}
