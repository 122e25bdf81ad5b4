/* Calls watched() in the way that argv[1] names: quickly for a while, then with any argv[2] once slowly (300 ms).
 * Built with -shared -fPIC -DLIBRARY it is just the functions; with -DHOST, just their caller.
 * Right answer: no call takes 200 ms but that one, and the program prints "done" and exits with 7. */
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#define FN extern "C" __attribute__((noipa))
FN void plain(int ms);
FN void recursive(int ms, int depth);
FN void throwing(int ms);
FN void jumping(int ms, jmp_buf target);
FN void tail_calling(int ms);
FN int branching(int ms, int way);
FN void pause_for(int ms);
#ifndef HOST
static volatile int sink;
FN void pause_for(int ms)
{
    usleep(ms * 1000);
    sink = sink + 1;
}
FN void plain(int ms)
{
    pause_for(ms);
    sink = sink + 1;
}
/* The inner call is quick, and neither half of the outer one is slow by itself. */
FN void recursive(int ms, int depth)
{
    pause_for(ms / 2);
    if (depth)
        recursive(0, depth - 1);
    pause_for(ms / 2);
    sink = sink + 1;
}
FN void throwing(int ms)
{
    pause_for(ms);
    if (!ms)
        throw 1;
}
FN void jumping(int ms, jmp_buf target)
{
    pause_for(ms);
    if (!ms)
        longjmp(target, 1);
}
FN void tail_calling(int ms)
{
    sink = sink + 1;
    pause_for(ms);
}
/* It has more returns than a CPU has breakpoints. */
FN int branching(int ms, int way)
{
    if (way == 1)
        return sink;
    if (way == 2)
        return sink * 3;
    if (way == 3)
        return sink = 7;
    if (way == 4)
        return sink ^ 5;
    pause_for(ms);
    return sink;
}
#endif
#ifndef LIBRARY
static void (*volatile through_pointer)(int);
FN void call_once(const char *way, int ms, int round)
{
    jmp_buf target;
    try {
        if (!strcmp(way, "recursive"))
            recursive(ms, 1);
        else if (!strcmp(way, "throwing"))
            throwing(ms);
        else if (!strcmp(way, "jumping") && !setjmp(target))
            jumping(ms, target);
        else if (!strcmp(way, "tail_calling"))
            tail_calling(ms);
        else if (!strcmp(way, "branching"))
            branching(ms, ms ? 0 : round % 5);
        else if (!strcmp(way, "plain"))
            plain(ms);
        else if (!strcmp(way, "thread"))
            std::thread(plain, ms).join();
        else if (!strcmp(way, "fork") && !fork())
            plain(ms), _exit(0);
        wait(nullptr);
    } catch (int) {
    }
}
/* One place calls a function that throws, and then at the same depth another, which is slow. */
FN void share_a_call_site()
{
    for (int round = 0; round < 2; round++) {
        through_pointer = round ? pause_for : throwing;
        try {
            through_pointer(round * 300);
        } catch (int) {
        }
    }
}
int main(int argc, char **argv)
{
    for (int round = 0; round < 10; round++)
        call_once(argv[1], 0, round);
    /* Time passes outside the function, and then it is called again in the same place. */
    if (!strcmp(argv[1], "throwing"))
        share_a_call_site();
    else
        pause_for(300);
    call_once(argv[1], argc > 2 ? 300 : 3, 0);
    puts("done");
    return 7;
}
#endif
