/* from_archive ARCHIVE OFFSET SIZE FUNCTION... maps libraries from where they lie in an archive, as Android does, and
 * runs a function of each, given by its offset in the library. Build those with -shared -fPIC -DNAME=first (and
 * second). Right answer: main > run > NAME, for 0.1 s each.
 */
#include "spin.h"

#ifdef NAME
FN void NAME(long count)
{
    while (count--)
        __asm__ volatile("");
}
#else
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

FN void run(void (*function)(long))
{
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.1; seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        function(1000000);
}

int main(int argc, char **argv)
{
    int fd = open(argv[1], O_RDONLY);
    for (int i = 2; i + 2 < argc; i += 3) {
        char *base =
            mmap(NULL, strtoul(argv[i + 1], NULL, 0), PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, strtol(argv[i], NULL, 0));
        run((void (*)(long))(base + strtol(argv[i + 2], NULL, 0)));
    }
    return 0;
}
#endif
