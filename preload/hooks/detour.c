#include "hooks/detour.h"

#include "sample/cpu.h"

static _Thread_local struct {
    struct detour_place from;
    struct detour_place to;
} last;

struct detour_place detour_place_of(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return (struct detour_place){registers[REG_RIP], registers[REG_RSP]};
}

static void move_to(ucontext_t *context, struct detour_place place)
{
    context->uc_mcontext.gregs[REG_RIP] = place.pc;
    context->uc_mcontext.gregs[REG_RSP] = place.sp;
}

void detour_note(struct detour_place from, const ucontext_t *context)
{
    struct detour_place to = detour_place_of(context);
    if (to.pc == from.pc)
        return;
    last.from = from;
    last.to = to;
}

void detour_take_sample(const siginfo_t *info, ucontext_t *context)
{
    struct detour_place now = detour_place_of(context);
    if (now.pc == last.to.pc && now.sp == last.to.sp)
        move_to(context, last.from);
    cpu_take_sample(info, context);
    move_to(context, now);
    last.to.pc = 0;
}
