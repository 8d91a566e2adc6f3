#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

enum { KIB = 1024, GROUP_DIGITS = 3, MINUTE_S = 60, HOUR_S = 3600 };

/* Above these, a value rounds to one more digit. */
static const double under_ten = 9.995;
static const double under_hundred = 99.95;
static const double under_thousand = 999.5;

const char *units_name(enum unit unit)
{
    static const char *const names[] = {"microseconds", "bytes", "count"};
    return names[unit];
}

static struct quantity three_figures(double value, const char *suffix)
{
    struct quantity shown;
    int decimals = value < under_ten ? 2 : value < under_hundred;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", decimals, value, suffix);
    return shown;
}

static struct quantity whole_number(double value, const char *suffix)
{
    struct quantity shown;
    snprintf(shown.text, sizeof shown.text, "%.0f %s", value, suffix);
    return shown;
}

static struct quantity show_time(double time_us)
{
    double seconds = time_us / SECOND_US;
    if (time_us < under_thousand)
        return whole_number(time_us, "µs");
    if (time_us / MILLISECOND_US < under_thousand)
        return three_figures(time_us / MILLISECOND_US, "ms");
    if (seconds < under_thousand)
        return three_figures(seconds, "s");
    if (seconds < 2 * HOUR_S)
        return three_figures(seconds / MINUTE_S, "min");
    return three_figures(seconds / HOUR_S, "h");
}

static struct quantity show_bytes(double bytes)
{
    static const char *const suffixes[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < KIB)
        return whole_number(bytes, "B");
    size_t step = 0;
    for (bytes /= KIB; bytes >= under_thousand && step + 1 < LENGTH_OF(suffixes); bytes /= KIB)
        step++;
    return three_figures(bytes, suffixes[step]);
}

static struct quantity show_count(double count)
{
    char digits[QUANTITY_MAX_BYTES * GROUP_DIGITS / (GROUP_DIGITS + 1)];
    snprintf(digits, sizeof digits, "%.0f", count);
    struct quantity shown = {{0}};
    char *out = shown.text;
    for (size_t i = 0, length = strlen(digits); i < length; i++) {
        if (i && (length - i) % GROUP_DIGITS == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return shown;
}

struct quantity units_show(enum unit unit, double value)
{
    value = fmax(value, 0);
    if (unit == UNIT_MICROSECONDS)
        return show_time(value);
    return unit == UNIT_BYTES ? show_bytes(value) : show_count(value);
}

struct quantity units_share(double part, double whole)
{
    static const double smallest_percent = 0.1;
    struct quantity shown;
    double percent = whole > 0 ? PERCENT * part / whole : 0;
    if (percent > 0 && percent < smallest_percent)
        snprintf(shown.text, sizeof shown.text, "<%.1f%%", smallest_percent);
    else if (percent > PERCENT - 1 && part < whole)
        snprintf(shown.text, sizeof shown.text, "%.1f%%",
                 fmin(percent, PERCENT - smallest_percent));
    else
        snprintf(shown.text, sizeof shown.text, "%.*f%%", percent > 0 && percent < 1, percent);
    return shown;
}

const char *units_plural(double count)
{
    return count == 1 ? "" : "s";
}
