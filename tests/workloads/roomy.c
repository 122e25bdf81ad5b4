/*
 * A thread spins in `leaf`, beneath a frame whose 24 KiB buffer is never touched, until standard input closes.
 * Right answer: every stack is start;roomy;leaf.
 */
#include <poll.h>
#include <pthread.h>

#include "spin.h"

FN static void leaf(char *buffer)
{
    while (buffer && poll(&(struct pollfd){.events = POLLIN}, 1, 0) == 0)
        SPIN(0.05);
}

FN static void roomy(void)
{
    char buffer[24 * 1024];
    leaf(buffer);
    sink++;
}

FN static void *start(void *argument)
{
    roomy();
    sink++;
    return argument;
}

int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, start, NULL) || pthread_join(thread, NULL);
}
