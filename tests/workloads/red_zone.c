/* Assembly that keeps its caller's stack pointer just below its own, as OpenSSL's SHA-512 does. With an argument, it
 * is also called through a pointer, over the litter of the direct call.
 * Right answer: red_zone under caller under main; or, with the argument, under dispatch. */
#include "spin.h"

void red_zone(void);
__asm__(".text\n.type red_zone, @function\nred_zone: .cfi_startproc\n"
        "mov %rsp, %rax\n.cfi_def_cfa_register rax\nsub $256, %rsp\nand $-64, %rsp\nmov %rax, -8(%rsp)\n"
        ".cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8\n" /* CFA = *(rsp - 8) + 8 */
        "mov $3000000, %eax\n1: dec %eax\njnz 1b\n"
        "mov -8(%rsp), %rsp\n.cfi_def_cfa rsp, 8\nret\n.cfi_endproc\n.size red_zone, . - red_zone");

FN void caller(void)
{
    red_zone();
    sink++;
}
FN void dispatch(void (*function)(void))
{
    function();
    sink++;
}
int main(int argc, char **argv)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.1;
    if (argc > 1) {
        dispatch(caller);
        for (int i = 0; i < 100; i++)
            dispatch(red_zone);
    }
    while (argc == 1 && seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
        caller();
    return !argv;
}
