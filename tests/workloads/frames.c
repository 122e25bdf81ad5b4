/* Runs once through each shape of frame that an unwinder meets. With any argument the handler has a sigaltstack.
 * Right answer: at every instruction, the calls that have been made and have not returned. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#define FN __attribute__((noipa))
static volatile long sink;
FN void touch(volatile char *bytes)
{
    bytes[0] = 1;
}
FN long many_registers(long a, long b, long c, long d, long e, long f, long g, long h)
{
    char byte = 0;
    touch(&byte);
    return a * b + c * d + e * f + g * h + byte;
}
FN void large_frames(int depth)
{
    char bytes[3000];
    touch(bytes);
    if (depth)
        large_frames(depth - 1);
    sink++;
}
FN void variable_frame(size_t size)
{
    touch(memset(alloca(size), 0, size));
}
FN void realigned_frame(size_t size, long a, long b, long c, long d, long e, long f)
{
    _Alignas(64) char aligned[64];
    touch(aligned);
    touch(alloca(size));
    sink += many_registers(a, b, c, d, e, f, a, b);
}
FN void tail_call(volatile char *bytes)
{
    touch(bytes);
}
FN int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}
FN void on_signal(int number)
{
    variable_frame(number);
    sink++;
}
#ifdef __aarch64__
/* A loop on an exclusive load never ends when it is stepped, so libgcc is told to use single instructions. */
_Bool __aarch64_have_lse_atomics = 1;
/* qemu-user has no vDSO, so the program brings the same trampoline. */
void restore(void);
__asm__(".text\n .globl restore\n nop\n restore: mov x8, #139\n svc #0");
static void handle(int number, int flags)
{
    unsigned long action[] = {(unsigned long)on_signal, flags | 0x04000000, (unsigned long)restore, 0};
    syscall(SYS_rt_sigaction, number, action, NULL, 8);
}
#else
static void handle(int number, int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = flags}, NULL);
}
#endif
FN __attribute__((noreturn)) void finish(void)
{
    exit(0);
}
FN void ends_with_a_call(void)
{
    finish();
}
int main(int argc, char **argv)
{
    static char other_stack[1 << 16];
    int numbers[] = {3, 1, 2};
    struct timespec now;
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    handle(SIGUSR1, argc > 1 ? SA_ONSTACK : 0);
    large_frames(4);
    realigned_frame(argc, 1, 2, 3, 4, 5, 6);
    tail_call(argv[0]);
    qsort(numbers, 3, sizeof *numbers, compare);
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    kill(getpid(), SIGUSR1);
    ends_with_a_call();
}
