#include "formats/comparison_format.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

enum { FEWEST_WHOLE = 100 };

const struct comparison_format comparison_format_table[] = {
    {"text", comparison_text_write},     {"json", comparison_json_write},
    {"folded", comparison_folded_write}, {"svg", comparison_svg_write},
    {"html", comparison_html_write},
};

const size_t comparison_format_table_length = LENGTH_OF(comparison_format_table);

const struct comparison_format *comparison_format_named(const char *name)
{
    for (size_t i = 0; i < comparison_format_table_length; i++) {
        if (strcmp(name, comparison_format_table[i].name) == 0)
            return &comparison_format_table[i];
    }
    return NULL;
}

bool comparison_lists(const struct comparison_report *report, const struct tally *tally)
{
    const struct change *total = &report->comparison->totals[MEASURE_STACKS];
    struct change change = comparison_judge(report->comparison, tally);
    return PERCENT * (change.before + change.after) >=
           report->query->min_percent * (total->before + total->after);
}

struct quantity comparison_show(enum unit unit, double amount)
{
    struct quantity shown = units_show(unit, amount);
    if (amount >= FEWEST_WHOLE || amount == floor(amount))
        return shown;
    struct quantity fraction;
    snprintf(fraction.text, sizeof fraction.text, "%.3g%s", amount, strchrnul(shown.text, ' '));
    return fraction;
}

struct quantity comparison_show_signed(enum unit unit, double amount)
{
    struct quantity shown = {""};
    if (amount != 0)
        shown.text[0] = amount > 0 ? '+' : '-';
    memcpy(shown.text + (amount != 0), comparison_show(unit, fabs(amount)).text,
           sizeof shown.text - 2);
    return shown;
}

struct quantity comparison_show_relative(const struct change *change)
{
    if (change->before == change->after)
        return (struct quantity){"0%"};
    if (change->before == 0 || change->after == 0)
        return change->before == 0 ? (struct quantity){"new"} : (struct quantity){"gone"};
    struct quantity shown;
    double percent = PERCENT * (change->after - change->before) / change->before;
    snprintf(shown.text, sizeof shown.text, "%+.*f%%", fabs(percent) < PERCENT, percent);
    return shown;
}

void comparison_add_interval(struct text *text, enum unit unit, const struct change *change)
{
    if (isnan(change->low) || change->low == change->high)
        text_add(text, isnan(change->low) ? "unknown" : "exact");
    else
        text_format(text, "%s to %s", comparison_show_signed(unit, change->low).text,
                    comparison_show_signed(unit, change->high).text);
}

static void add_total(struct text *line, const struct comparison *comparison, enum measure measure)
{
    static const char *const titles[] = {
        [MEASURE_ELAPSED] = "Elapsed time", [MEASURE_CPU] = "CPU time"};
    const struct change *total = &comparison->totals[measure];
    bool is_clock = measure != MEASURE_STACKS;
    enum unit unit = is_clock ? UNIT_MICROSECONDS : comparison->type.unit;
    text_add(line, is_clock ? titles[measure] : comparison->type.title);
    if (comparison->rules.normalizes) {
        text_format(line, ", as shares: before is scaled by %.3g to the same total, %s",
                    comparison->scales[SIDE_BEFORE], comparison_show(unit, total->after).text);
        return;
    }
    if (is_clock && comparison->rules.total == MEASURE_STACKS)
        text_add(line, " of the whole command");
    if (comparison->rules.work[SIDE_BEFORE] > 0)
        text_add(line, " for each unit of work");
    if (comparison->pair_count > 1)
        text_format(line, ", mean of %zu runs each", comparison->pair_count);
    text_format(line, ": %s, %s → %s, %s (%s", change_verdict_names[total->verdict],
                comparison_show(unit, total->before).text, comparison_show(unit, total->after).text,
                comparison_show_relative(total).text,
                !is_clock && comparison->noise == NOISE_UNKNOWN ? "noise " : "");
    comparison_add_interval(line, unit, total);
    text_add(line, ")");
}

char *comparison_headline(const struct comparison *comparison, const char *joint)
{
    struct text lines = {0};
    if (comparison->rules.total == MEASURE_STACKS)
        add_total(&lines, comparison, MEASURE_STACKS);
    for (enum measure clock = MEASURE_ELAPSED; comparison->times.count && clock < MEASURES;
         clock++) {
        text_add(&lines, lines.length ? joint : "");
        add_total(&lines, comparison, clock);
    }
    return text_take(&lines);
}
