#include "analysis/quantiles.h"

#include <math.h>

enum { HALVINGS = 60 };

/* For whole degrees of freedom, the area within ±t is a finite series in the cosine of an angle. */
static double chance_beyond(double distance, size_t degrees)
{
    if (!degrees)
        return erfc(distance / M_SQRT2);
    double angle = atan(distance / sqrt((double)degrees));
    double cosine = cos(angle);
    double term = degrees % 2 ? cosine : 1;
    double series = 0;
    for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
        series += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return 1 - (degrees % 2 ? M_2_PI * (angle + sin(angle) * series) : sin(angle) * series);
}

double quantile_two_sided(double chance, size_t degrees)
{
    /* No tail is heavier than that of one degree, whose quantile is below 1 / chance. */
    double low = 0;
    double high = 1 / chance;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(chance_beyond(middle, degrees) > chance ? &low : &high) = middle;
    }
    return high;
}
