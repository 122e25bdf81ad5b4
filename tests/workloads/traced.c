/* Code whose every instruction is known, for a made-up hardware trace to run through. It is x86-64, and never called.
 * Right answer: from spin, a trace's branches go back to spin while they are taken, and then leave by a system call. */
__asm__(".text\n"
        ".globl spin\n"
        ".type spin, @function\n"
        "spin: dec %edi\n"
        "jnz spin\n"
        "syscall\n"
        ".size spin, . - spin\n");

int main(void)
{
    return 0;
}
