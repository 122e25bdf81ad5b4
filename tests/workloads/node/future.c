/* SPDX-License-Identifier: MIT */
/* Passes for a Node with a V8 that does not exist yet. Right answer: native stacks, and one line of advice. */
#include "../spin.h"

/* A runtime has more than a page of code. */
__asm__(".pushsection .text\n.skip 16384\n.popsection");

int v8dbg_SmiTag;
int major __asm__("_ZN2v88internal7Version6major_E") = 99;
int minor __asm__("_ZN2v88internal7Version6minor_E") = 1;

int main(void)
{
    SPIN(0.1);
    return 0;
}
