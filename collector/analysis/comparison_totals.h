/* Judges a comparison's totals and decides its gate, for comparison_finish(). */
#ifndef PROF_ANALYSIS_COMPARISON_TOTALS_H
#define PROF_ANALYSIS_COMPARISON_TOTALS_H

#include "analysis/comparison.h"

/* The chance of any false verdict is 5%: half for the totals, and half shared among functions. */
#define FALSE_ALARM_HALF 0.025

/* Fills in the clocks' totals, and the gate. The stacks' total must have been judged. */
void comparison_judge_totals(struct comparison *comparison);

#endif
