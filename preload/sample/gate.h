/* Whether the program wants to be sampled now: its mode, delay and duration, and its own calls and
 * signals. Any thread may ask, or change it; the helper acts on it. */
#ifndef PROF_SAMPLE_GATE_H
#define PROF_SAMPLE_GATE_H

#include <stdbool.h>
#include <stdint.h>

/* The delay and the duration count from the start of the process tree. */
void gate_init(uint64_t tree_start_us);

/* False if it was so already. */
bool gate_set_started(bool is_started);
void gate_toggle(void);

bool gate_is_open(uint64_t now_us);

/* Whether the duration has passed. */
bool gate_is_over(uint64_t now_us);

/* When it next changes by itself, or UINT64_MAX. */
uint64_t gate_deadline_us(uint64_t now_us);

/* Those of enum wire_gate_flag that come from the settings. */
uint32_t gate_flags(void);

#endif
