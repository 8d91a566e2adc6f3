/* Quantities as a person reads them: "1.25 s", "340 ms", "2.1 GiB", "12,400", "7.5%". */
#ifndef PROF_BASE_UNITS_H
#define PROF_BASE_UNITS_H

enum { MICROSECOND_NS = 1000, MILLISECOND_US = 1000, SECOND_US = 1000000 };
enum { PERCENT = 100, QUANTITY_MAX_BYTES = 40 };

enum unit { UNIT_MICROSECONDS, UNIT_BYTES, UNIT_COUNT };

/* Returned by value, so that `units_show(...).text` can be an argument. */
struct quantity {
    char text[QUANTITY_MAX_BYTES];
};

/* "microseconds", "bytes" or "count". */
const char *units_name(enum unit unit);

struct quantity units_show(enum unit unit, double value);

/* The same for one unit. They take a number of any type. */
#define units_time(time_us) units_show(UNIT_MICROSECONDS, (double)(time_us))
#define units_size(bytes) units_show(UNIT_BYTES, (double)(bytes))
#define units_count(count) units_show(UNIT_COUNT, (double)(count))

/* Never rounds a part up to "100%", or down to "0%". */
struct quantity units_share(double part, double whole);

/* "s" unless the count is one. */
const char *units_plural(double count);

#endif
