large_file = cc.get_define('__GLIBC__', prefix: '#include <limits.h>') == '' ? '' : '64'

# See faults.h.
fault_sources = files('faults.c')
fault_link_args = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'strdup', 'strndup', 'mmap' + large_file, 'madvise',
    'open' + large_file, 'openat' + large_file, 'opendir', 'read', 'pread' + large_file, 'write', 'pwrite' + large_file, 'rename', 'ioctl', 'pipe2', 'eventfd',
    'poll', 'epoll_create1', 'epoll_ctl', 'epoll_wait', 'syscall', 'pthread_create']
  fault_link_args += '-Wl,--wrap=' + name
endforeach

# See loaded.h.
loaded_sources = files('loaded.c')
