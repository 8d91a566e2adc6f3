/* Divides the time of each set of labels among running, queued and blocked.
 * Clocks give the total of each row and of each state, and samples give only a first guess at the
 * cells. Private to this folder. */
#ifndef PROF_RECORDING_STATE_FIT_H
#define PROF_RECORDING_STATE_FIT_H

#include "recording/sighting.h"

struct fit_row {
    int64_t total_us;
    double guess_us[RUN_STATES]; /* Only their proportions count. They are overwritten. */
    int64_t fitted_us[RUN_STATES];
};

/* Fills in fitted_us, so that each row and each state has its total. The totals of the rows and
 * those of the states must have the same sum, and none may be negative. */
void state_fit(struct fit_row *rows, size_t count, const int64_t totals_us[RUN_STATES]);

#endif
