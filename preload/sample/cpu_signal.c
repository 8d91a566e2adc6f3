#include "sample/cpu_signal.h"

#include <fcntl.h>

#include "base/message.h"
#include "base/target.h"
#include "sample/cpu.h"

enum { HAS_RESTORER = 0x04000000, LOCK_PAUSE_US = 20 };

/* Unwinders know a signal frame by these instructions. gdb also wants "sigaction" in the name. */
PROF_HIDDEN void sigaction_restorer(void);
__asm__(".pushsection .text\n"
        "nop\n"
        ".type sigaction_restorer, @function\n"
        "sigaction_restorer: movq $15, %rax\n"
        "syscall\n"
        ".size sigaction_restorer, . - sigaction_restorer\n"
        ".popsection\n");

static struct kernel_action own_action;
static struct kernel_action displaced[3];
static _Atomic int current;
static _Atomic uint64_t taken;
static _Atomic bool is_locked;

int cpu_signal(void)
{
    return atomic_load(&current);
}

bool cpu_signal_is_handler(sighandler_t handler)
{
    return handler && handler == own_action.handler;
}

struct kernel_action *cpu_signal_displaced(int number)
{
    return &displaced[number == SIGURG ? 0 : number == SIGWINCH ? 1 : 2];
}

void cpu_signal_mark_taken(uint64_t signals)
{
    atomic_fetch_or(&taken, signals);
}

static struct kernel_action action_of(int number)
{
    struct kernel_action action = {0};
    sys(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask);
    return action;
}

static void set_action(int number, const struct kernel_action *action)
{
    sys(SYS_rt_sigaction, number, action, NULL, sizeof action->mask);
}

void cpu_signal_restore(int number)
{
    if (cpu_signal_is_handler(action_of(number).handler))
        set_action(number, cpu_signal_displaced(number));
}

/* The displaced action is noted first, since the handler may need it at once. */
static bool take(int number)
{
    bool is_reserved = number == CPU_SIGNAL_RESERVED;
    if (!is_reserved && (atomic_load(&taken) & sys_signal_bit(number)))
        return false;
    struct kernel_action action = action_of(number);
    if (!cpu_signal_is_handler(action.handler)) {
        if (!is_reserved && action.handler != SIG_DFL)
            return false;
        *cpu_signal_displaced(number) = action;
        set_action(number, &own_action);
    }
    return true;
}

static bool try_signal(int number)
{
    if (!take(number))
        return false;
    atomic_store(&current, number);
    return true;
}

/* A terminal sends SIGWINCH when it is resized, which with a handler would cut a sleep short. */
static bool may_have_terminal(void)
{
    int fd = (int)sys(SYS_openat, AT_FDCWD, "/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool may_have = fd != -ENXIO;
    sys_close(&fd);
    return may_have;
}

static void choose(bool is_alone)
{
    if (!is_alone || !(try_signal(SIGURG) || (!may_have_terminal() && try_signal(SIGWINCH))))
        try_signal(CPU_SIGNAL_RESERVED);
}

void cpu_signal_init(signal_handler *handler)
{
    /* The mask has glibc's own signals too: a thread must not be cancelled in the handler. */
    own_action = (struct kernel_action){(sighandler_t)(void (*)(void))handler,
                                        SA_SIGINFO | SA_ONSTACK | SA_RESTART | HAS_RESTORER,
                                        sigaction_restorer, UINT64_MAX};
    choose(true);
}

void cpu_signal_after_fork(void)
{
    atomic_store(&is_locked, false);
    if (cpu_signal() != CPU_SIGNAL_RESERVED)
        return;
    choose(true);
    if (cpu_signal() != CPU_SIGNAL_RESERVED)
        cpu_signal_restore(CPU_SIGNAL_RESERVED);
}

/* It is held for a few system calls, with every signal blocked. */
static uint64_t lock(void)
{
    uint64_t mask = sys_block_signals();
    while (atomic_exchange(&is_locked, true))
        sys_sleep(LOCK_PAUSE_US);
    return mask;
}

static void unlock(uint64_t mask)
{
    atomic_store(&is_locked, false);
    sys_restore_mask(mask);
}

static void move(int from, bool is_alone)
{
    /* Only so that it is not chosen again: a signal that was merely blocked stays free. */
    if (is_alone)
        cpu_signal_mark_taken(sys_signal_bit(from));
    choose(is_alone);
    message_debug("the program has a use for signal %d, so samples move to signal %d", from,
                  cpu_signal());
    cpu_replace_timers();
}

void cpu_signal_leave(int number, bool is_alone)
{
    uint64_t mask = lock();
    if (cpu_signal() == number)
        move(number, is_alone);
    unlock(mask);
}

void cpu_signal_handle_reserved(void)
{
    uint64_t mask = lock();
    take(CPU_SIGNAL_RESERVED);
    unlock(mask);
}

void cpu_signal_renew(void)
{
    if (!cpu_signal() || cpu_signal_is_handler(action_of(cpu_signal()).handler))
        return;
    uint64_t mask = lock();
    /* A timer whose pending signal was discarded may never fire again. */
    if (try_signal(cpu_signal()))
        cpu_replace_timers();
    else
        move(cpu_signal(), false);
    unlock(mask);
}
