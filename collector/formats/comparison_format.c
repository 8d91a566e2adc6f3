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
    const struct change *total = &report->comparison->total;
    struct change change = comparison_judge(report->comparison, tally);
    return PERCENT * (change.before + change.after) >=
           report->query->min_percent * (total->before + total->after);
}

struct quantity comparison_show(const struct comparison *comparison, double amount)
{
    struct quantity shown = units_show(comparison->type.unit, amount);
    if (amount >= FEWEST_WHOLE || amount == floor(amount))
        return shown;
    struct quantity fraction;
    snprintf(fraction.text, sizeof fraction.text, "%.3g%s", amount, strchrnul(shown.text, ' '));
    return fraction;
}

struct quantity comparison_show_signed(const struct comparison *comparison, double amount)
{
    struct quantity shown = {""};
    if (amount != 0)
        shown.text[0] = amount > 0 ? '+' : '-';
    memcpy(shown.text + (amount != 0), comparison_show(comparison, fabs(amount)).text,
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

void comparison_add_interval(struct text *text, const struct comparison *comparison,
                             const struct change *change)
{
    if (isnan(change->low) || change->low == change->high)
        text_add(text, isnan(change->low) ? "unknown" : "exact");
    else
        text_format(text, "%s to %s", comparison_show_signed(comparison, change->low).text,
                    comparison_show_signed(comparison, change->high).text);
}

char *comparison_headline(const struct comparison *comparison)
{
    const struct change *total = &comparison->total;
    struct text line = {0};
    text_add(&line, comparison->type.title);
    if (comparison->rules.normalizes) {
        text_format(&line, ", as shares: before is scaled by %.3g to the same total, %s",
                    comparison->scales[SIDE_BEFORE],
                    comparison_show(comparison, total->after).text);
        return text_take(&line);
    }
    if (comparison->rules.work[SIDE_BEFORE] > 0)
        text_add(&line, " for each unit of work");
    if (comparison->pair_count > 1)
        text_format(&line, ", mean of %zu runs each", comparison->pair_count);
    text_format(&line, ": %s, %s → %s, %s (%s", change_verdict_names[total->verdict],
                comparison_show(comparison, total->before).text,
                comparison_show(comparison, total->after).text,
                comparison_show_relative(total).text,
                comparison->noise == NOISE_UNKNOWN ? "noise " : "");
    comparison_add_interval(&line, comparison, total);
    text_add(&line, ")");
    return text_take(&line);
}
