/* Takes page faults beneath 60 frames of descend. Build it with -O0, and record every fault.
 * Right answer: 6,000 in heavy and 10 in early, which share a line; and 300 in rare, one under each of its callers. */
#include <sys/mman.h>
#include <unistd.h>

static char *next;
static long page;

// clang-format off
#define TOUCHES(name, pages) void name(void) { for (int i = 0; i < (pages); i++) *(next += page) = 1; }
TOUCHES(early, 10) TOUCHES(heavy, 6000)
TOUCHES(rare, 1)

#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n) TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4) \
                      TEN(F, n##5) TEN(F, n##6) TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)
#define ALL(F) HUNDRED(F, 1) HUNDRED(F, 2) HUNDRED(F, 3)
#define DEFINE(n) void caller_##n(void) { rare(); }
#define CALL(n) caller_##n();
ALL(DEFINE)
    // clang-format on

    void descend(int depth)
{
    if (depth > 1) {
        descend(depth - 1);
        return;
    }
    early();
    heavy();
    ALL(CALL)
}

int main(void)
{
    page = sysconf(_SC_PAGESIZE);
    next = mmap(NULL, 6400 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(next, 6400 * page, MADV_NOHUGEPAGE);
    descend(60);
    return 0;
}
