/* SPDX-License-Identifier: MIT */
/* Passes for LuaJIT in a hot loop, from which no stack leads back. Right answer: one line of advice, on x86-64. */
#include <string.h>
#include <sys/mman.h>

int luaJIT_setmode;

int main(void)
{
    /* xor %ebp, %ebp; mov $2^28, %ecx; dec %ecx; jnz; and then exit_group(0) */
    static const char loop[] = "\x31\xed\xb9\x00\x00\x00\x10\xff\xc9\x75\xfc\x31\xff\xb8\xe7\x00\x00\x00\x0f\x05";
    void *code = mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, loop, sizeof loop);
    __asm__ volatile("push $0; jmp *%0" : : "r"(code) : "memory");
}
