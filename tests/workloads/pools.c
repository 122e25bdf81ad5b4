/* Two processes, "front" and "back", whose threads all have their process's name. Each has a main thread, 12 workers
 * that spin for 4 ms between two naps, and a janitor that only naps. Right answer: 28 threads, in two groups. */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

FN void *worker(void *nap)
{
    usleep((useconds_t)(long)nap);
    SPIN(0.004);
    usleep(20000);
    return NULL;
}

FN void *janitor(void *nap)
{
    usleep((useconds_t)(long)nap + 150000);
    return NULL;
}

int main(void)
{
    pid_t child = fork();
    prctl(PR_SET_NAME, child ? "front" : "back");
    pthread_t threads[13];
    for (long i = 0; i < 13; i++)
        pthread_create(&threads[i], NULL, i ? worker : janitor, (void *)(i * 10000));
    for (int i = 0; i < 13; i++)
        pthread_join(threads[i], NULL);
    if (child) {
        SPIN(0.03);
        wait(NULL);
    }
    return 0;
}
