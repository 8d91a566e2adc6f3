#include "wire/quantity.h"

#include <string.h>

#define KIB UINT64_C(1024)
#define SECOND_US UINT64_C(1000000)

enum { DECIMAL = 10 };

static const double max_quantity = 1e18;

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Written out because strtod follows the target's locale. */
bool quantity_parse(const char *text, const struct quantity_unit *units, uint64_t *result)
{
    double digits = 0;
    double divisor = 1;
    if (!is_digit(*text))
        return false;
    for (; is_digit(*text); text++)
        digits = digits * DECIMAL + (*text - '0');
    if (*text == '.' && is_digit(text[1])) {
        for (text++; is_digit(*text); text++) {
            digits = digits * DECIMAL + (*text - '0');
            divisor *= DECIMAL;
        }
    }
    for (; units->suffix; units++) {
        double value = digits * (double)units->scale / divisor;
        if (strcmp(text, units->suffix) == 0 && value <= max_quantity) {
            *result = (uint64_t)value;
            return true;
        }
    }
    return false;
}

bool quantity_parse_size(const char *text, uint64_t *size_bytes)
{
    static const struct quantity_unit units[] = {
        {"", 1},
        {"k", KIB},
        {"K", KIB},
        {"M", KIB * KIB},
        {"m", KIB * KIB},
        {"G", KIB * KIB * KIB},
        {"g", KIB * KIB * KIB},
        {NULL, 0},
    };
    return quantity_parse(text, units, size_bytes);
}

bool quantity_parse_time(const char *text, uint64_t *time_us)
{
    static const struct quantity_unit units[] = {
        {"ms", SECOND_US / 1000}, {"", SECOND_US},          {"s", SECOND_US}, {"m", 60 * SECOND_US},
        {"h", 3600 * SECOND_US},  {"d", 86400 * SECOND_US}, {NULL, 0},
    };
    return quantity_parse(text, units, time_us);
}
