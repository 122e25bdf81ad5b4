# See faults.h.
fault_sources = files('faults.c')
fault_link_args = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'strdup', 'strndup', 'mmap64', 'madvise',
    'open64', 'openat64', 'opendir', 'read', 'pread64', 'write', 'pwrite64', 'rename', 'ioctl', 'pipe2', 'eventfd',
    'poll', 'epoll_create1', 'epoll_ctl', 'epoll_wait', 'syscall', 'pthread_create']
  fault_link_args += '-Wl,--wrap=' + name
endforeach

# See loaded.h.
loaded_sources = files('loaded.c')
