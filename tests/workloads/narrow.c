/* A 32-bit x86 program, for gcc -m32 -nostdlib -static. Right answer: leaf under middle under main. */
#define FN __attribute__((noipa))

__asm__(".globl _start\n_start: .cfi_startproc\n.cfi_undefined eip\nxor %ebp, %ebp\ncall main\n"
        "mov $1, %eax\nxor %ebx, %ebx\nint $0x80\n.cfi_endproc");

static volatile long sink;

FN void leaf(void)
{
    for (volatile long i = 0; i < 100000000; i++)
        sink++;
}
FN void middle(void)
{
    leaf();
    sink++;
}
int main(void)
{
    middle();
    return 0;
}
