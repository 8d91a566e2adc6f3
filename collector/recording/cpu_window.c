#include "recording/cpu_window.h"

#include <math.h>

/* Rounds the running total and not each share, so that the shares add up to the clock. */
void cpu_window_close(struct cpu_window *window, struct profile *profile)
{
    double nominal_so_far = 0;
    int64_t given_us = 0;
    for (uint32_t i = 0; i < window->count; i++) {
        struct sample sample = window->samples[i];
        nominal_so_far += (double)sample.weight_us;
        double part = nominal_so_far / (double)window->nominal_us;
        sample.weight_us = llround((double)window->clock_us * part) - given_us;
        sample.start_us = sample.end_us - sample.weight_us;
        sample.variance = (double)sample.weight_us * (double)sample.weight_us / sample.count;
        given_us += sample.weight_us;
        if (sample.weight_us)
            profile_add_sample(profile, &sample);
    }
    window->count = 0;
    window->clock_us = window->nominal_us = 0;
}

/* A full window stays open until the next sample, since the thread's rest may come instead. */
void cpu_window_add(struct cpu_window *window, struct profile *profile, const struct sample *sample,
                    int64_t clock_us)
{
    if (window->count == CPU_WINDOW_SAMPLES) {
        cpu_window_close(window, profile);
        window->has_filled = true;
    }
    window->samples[window->count++] = *sample;
    window->clock_us += clock_us;
    window->nominal_us += sample->weight_us;
}
