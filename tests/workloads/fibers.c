/* Runs `body` on a stack of its own, begun in the way that argv[1] names, as one fiber library or another does.
 * Right answer: leaf under body, in a stack that is whole. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "spin.h"

#define SIZE 65536

/* No unwind data. */
void jump_to(void *sp, void (*code)(void), void (*function)(void));
void calling_trampoline(void), jumping_trampoline(void), finish(void);
__asm__(".text\n"
        "jump_to: mov %rdi, %rsp; mov %rdx, %rbx; jmp *%rsi\n"
        "calling_trampoline: call *%rbx; ud2\n"
        "jumping_trampoline: lea finish(%rip), %rax; push %rax; jmp *%rbx\n"
        "finish: xor %edi, %edi; call _exit@PLT; hlt\n");

FN void leaf(void)
{
    SPIN(0.08);
}
FN void body(void)
{
    leaf();
    _exit(0);
}
int main(int argc, char **argv)
{
    char *stack = mmap(NULL, SIZE + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc < 2 || stack == MAP_FAILED || mprotect(stack + SIZE, 4096, PROT_NONE))
        return 1;
    uintptr_t *top = (uintptr_t *)(stack + SIZE);
    if (!strcmp(argv[1], "call"))
        jump_to(top, calling_trampoline, body);
    if (!strcmp(argv[1], "jump"))
        jump_to(top, jumping_trampoline, body);
    if (!strcmp(argv[1], "bare"))
        jump_to(top, body, NULL);
    if (!strcmp(argv[1], "null") || !strcmp(argv[1], "function")) {
        top[-1] = !strcmp(argv[1], "null") ? 0 : (uintptr_t)abort;
        jump_to(top - 1, body, NULL);
    }
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    makecontext(&context, body, 0);
    return setcontext(&context);
}
