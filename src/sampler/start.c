/* SPDX-License-Identifier: MIT */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>

#include "sampler/sampler.h"

static bool has_own_allocator(void)
{
    bool has = false;
#ifdef __GLIBC__
    Dl_info ours, chosen;
    const ElfW(Sym) *symbol = NULL;
    /* A program that only takes malloc's address has an undefined symbol for it. */
    has = dladdr(&rs_last_serial, &ours) &&
          dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &chosen, (void **)&symbol, RTLD_DL_SYMENT) &&
          chosen.dli_fbase != ours.dli_fbase && symbol && symbol->st_shndx != SHN_UNDEF;
#endif
    return has;
}

__attribute__((constructor)) static void start(void)
{
    int saved = errno;
    rs_find_operators();
    rs_find_python();
    pthread_atfork(NULL, NULL, rs_choose_anew);
    rs_announce((struct rs_sampler_message){RS_HEAP_START, has_own_allocator() ? RS_HEAP_OWN_ALLOCATOR : 0,
                                            rs_sampler_interval()});
    rs_forget_failed_lookup();
    errno = saved;
}

/* AddressSanitizer would refuse to run behind another library. */
RS_INTERPOSE(const char *, rs_asan_options, "__asan_default_options", (void))
{
    return "verify_asan_link_order=0";
}
