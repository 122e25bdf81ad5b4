/* For each number that it reads, runs that many rounds of a millisecond or so, and then prints a line.
 * Right answer: each round has three page faults in often and one in seldom. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

static volatile char *page;

FN void often(void)
{
    for (int i = 0; i < 3; i++) {
        madvise((void *)page, 1, MADV_DONTNEED);
        *page = 1;
    }
}

FN void seldom(void)
{
    madvise((void *)page, 1, MADV_DONTNEED);
    *page = 2;
}

int main(void)
{
    page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        for (long rounds = strtol(line, NULL, 10); rounds > 0; rounds--) {
            often();
            seldom();
            usleep(1000);
        }
        puts("done");
        fflush(stdout);
    }
    return 0;
}
