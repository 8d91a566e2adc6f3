/* How many standard errors wide an interval must be. */
#ifndef PROF_ANALYSIS_QUANTILES_H
#define PROF_ANALYSIS_QUANTILES_H

#include <stddef.h>

/* The distance from zero that Student's t passes, on either side, with the given chance. With 0
 * degrees of freedom the variance is taken as known, which gives the normal distribution. */
double quantile_two_sided(double chance, size_t degrees);

#endif
