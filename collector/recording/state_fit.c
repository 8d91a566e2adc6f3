#include "recording/state_fit.h"

#include "base/numbers.h"

enum { ROUNDS = 24 };

static void scale_states(struct fit_row *rows, size_t count, const int64_t totals_us[RUN_STATES])
{
    for (enum run_state state = 0; state < RUN_STATES; state++) {
        double sum_us = 0;
        for (size_t i = 0; i < count; i++)
            sum_us += rows[i].guess_us[state];
        for (size_t i = 0; sum_us > 0 && i < count; i++)
            rows[i].guess_us[state] = rows[i].guess_us[state] / sum_us * (double)totals_us[state];
    }
}

static void scale_row(struct fit_row *row)
{
    double sum_us = 0;
    for (enum run_state state = 0; state < RUN_STATES; state++)
        sum_us += row->guess_us[state];
    for (enum run_state state = 0; sum_us > 0 && state < RUN_STATES; state++)
        row->guess_us[state] = row->guess_us[state] / sum_us * (double)row->total_us;
}

static void grant(struct fit_row *row, enum run_state state, int64_t wanted_us,
                  int64_t left_us[RUN_STATES])
{
    int64_t room_us = row->total_us;
    for (enum run_state other = 0; other < RUN_STATES; other++)
        room_us -= row->fitted_us[other];
    int64_t granted_us = lesser(wanted_us, lesser(room_us, left_us[state]));
    row->fitted_us[state] += granted_us;
    left_us[state] -= granted_us;
}

/* Iterative proportional fitting, which keeps a guess of 0. What that leaves over goes first to
 * states that a row was seen in, and only then wherever there is room. */
void state_fit(struct fit_row *rows, size_t count, const int64_t totals_us[RUN_STATES])
{
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < count; i++)
            scale_row(&rows[i]);
        scale_states(rows, count, totals_us);
    }
    int64_t left_us[RUN_STATES];
    for (enum run_state state = 0; state < RUN_STATES; state++) {
        left_us[state] = totals_us[state];
        for (size_t i = 0; i < count; i++)
            rows[i].fitted_us[state] = 0;
    }
    enum { AS_GUESSED, WHERE_SEEN, ANYWHERE, PASSES };
    for (int pass = 0; pass < PASSES; pass++) {
        for (struct fit_row *row = rows; row < rows + count; row++) {
            for (enum run_state state = 0; state < RUN_STATES; state++) {
                if (pass == ANYWHERE || row->guess_us[state] > 0)
                    grant(row, state,
                          pass == AS_GUESSED ? (int64_t)row->guess_us[state] : INT64_MAX, left_us);
            }
        }
    }
}
