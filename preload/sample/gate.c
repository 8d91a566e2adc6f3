#include "sample/gate.h"

#include <stdatomic.h>

#include "base/target.h"

static _Atomic unsigned started;
static uint64_t opens_us;
static uint64_t ends_us = UINT64_MAX;

void gate_init(uint64_t tree_start_us)
{
    const struct settings *settings = &target.settings;
    atomic_store(&started, settings->mode != SETTINGS_MODE_MANUAL);
    opens_us = settings->delay_us ? tree_start_us + settings->delay_us : 0;
    if (settings->duration_us)
        ends_us = tree_start_us + settings->delay_us + settings->duration_us;
}

bool gate_set_started(bool is_started)
{
    return atomic_exchange(&started, is_started) != is_started;
}

void gate_toggle(void)
{
    atomic_fetch_xor(&started, 1);
}

bool gate_is_open(uint64_t now_us)
{
    return atomic_load(&started) && now_us >= opens_us && !gate_is_over(now_us);
}

bool gate_is_over(uint64_t now_us)
{
    return now_us >= ends_us;
}

uint64_t gate_deadline_us(uint64_t now_us)
{
    if (now_us < opens_us)
        return opens_us;
    return gate_is_over(now_us) ? UINT64_MAX : ends_us;
}

uint32_t gate_flags(void)
{
    return (target.settings.mode == SETTINGS_MODE_MANUAL ? WIRE_GATE_MANUAL : 0) |
           (target.settings.mode == SETTINGS_MODE_SPANS ? WIRE_GATE_SPANS : 0) |
           (opens_us ? WIRE_GATE_DELAYED : 0);
}
