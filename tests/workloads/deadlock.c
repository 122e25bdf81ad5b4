/* Two threads take two mutexes in opposite order, and hang.
 * Right answer: write_audit waits for audit_lock, and read_accounts for accounts_lock. */
#include <pthread.h>

#include "spin.h"

static pthread_mutex_t accounts_lock = PTHREAD_MUTEX_INITIALIZER, audit_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int holders;

static void await_other_holder(void)
{
    for (holders++; holders < 2;)
        sched_yield();
}

FN void write_audit(void)
{
    sink += pthread_mutex_lock(&audit_lock);
}

FN void read_accounts(void)
{
    sink += pthread_mutex_lock(&accounts_lock);
}

FN void *auditor(void *unused)
{
    pthread_mutex_lock(&audit_lock);
    await_other_holder();
    read_accounts();
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, auditor, NULL);
    pthread_mutex_lock(&accounts_lock);
    await_other_holder();
    write_audit();
    return 0;
}
