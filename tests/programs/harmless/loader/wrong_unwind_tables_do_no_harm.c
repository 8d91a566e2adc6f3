/* Assembly with no table and a wild frame pointer, and with a table that points into the void. */
#include "harmless/witness.h"

void without_table(void (*callback)(void));
void with_wrong_table(void (*callback)(void));

#define CALL_WITH_WILD_BP "push %rbp; movabs $0x7ff000000000, %rbp; call *%rdi; pop %rbp; ret\n"

__asm__(".text\n"
        "without_table:\n" CALL_WITH_WILD_BP "with_wrong_table:\n"
        ".cfi_startproc\n"
        ".cfi_def_cfa %rbp, 0x100000\n" CALL_WITH_WILD_BP ".cfi_endproc\n");

int main(void)
{
    without_table(at_first);
    with_wrong_table(at_last);
    SAY("samples [truncated] at_first");
    SAY("samples [truncated] at_last");
}
