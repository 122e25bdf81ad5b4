"""What makes Python's frames hard to read, one case after another. Usage: python3 interpreted.py SECONDS CASE...

Each case takes SECONDS of CPU time under a function of its name. Right answers:
  flicker     red only ever calls on_red and red_items, and blue on_blue and blue_items, for nanoseconds each
  methods     Cart.__init__ > Cart.total, and a function whose name is not ASCII
  coroutines  serve > fetch > burn
  callback    libc's qsort > compare
  threads     two threads, in first > burn and in second > burn, with equal shares
  workers     a forked child in worker > burn
  deep        300 frames of descend, every tenth called from native code
  churn       made_N, of file <made N>, is only ever called by call_M where M = N % 2; each is freed after its call
  waits       (wall time) nap sleeps for SECONDS in all; meanwhile another thread is blocked in hold
"""
import os
import sys
import threading
import time


def repeat(function):
    # The CPU clock is read seldom: a busy machine preempts a thread at that system call, which a poller would see.
    end = time.thread_time() + SECONDS
    while (left := end - time.thread_time()) > 0:
        pause = time.monotonic() + left
        while time.monotonic() < pause:
            function()


def burn():
    total = 0
    for i in range(5000):
        total += i * i  # the hot line


def on_red():
    pass


def on_blue():
    pass


def red_items():
    yield 1


def blue_items():
    yield 1


def red():
    on_red()
    for _ in red_items():
        pass


def blue():
    on_blue()
    for _ in blue_items():
        pass


def flicker():
    def alternate():
        for _ in range(1000):
            red()
            blue()

    repeat(alternate)


class Cart:
    def __init__(self):
        self.total()

    def total(self):
        größe_合計()


def größe_合計():
    burn()


def methods():
    repeat(lambda: [Cart() for _ in range(100)])


def coroutines():
    class Pause:
        def __await__(self):
            yield

    async def fetch():
        await Pause()
        burn()

    async def serve():
        while True:
            await fetch()

    task = serve()
    repeat(lambda: task.send(None))


def callback():
    import ctypes

    def compare(left, right):
        burn()
        return 0

    wrapped = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
    qsort, items = ctypes.CDLL(None).qsort, ctypes.create_string_buffer(8)
    repeat(lambda: qsort(items, ctypes.c_size_t(8), ctypes.c_size_t(1), wrapped))


def threads():
    def first():
        repeat(burn)

    def second():
        repeat(burn)

    both = [threading.Thread(target=target) for target in (first, second)]
    for thread in both:
        thread.start()
    for thread in both:
        thread.join()


def workers():
    def worker():
        repeat(burn)
        os._exit(0)

    os.waitpid(os.fork() or worker(), 0)


def descend(depth):
    if depth == 1:
        repeat(burn)
    elif depth % 10:
        descend(depth - 1)
    else:
        list(map(descend, [depth - 1]))


def deep():
    descend(300)


def churn():
    def call_0(function):
        function()

    def call_1(function):
        function()

    numbers = iter(range(100000, 1000000))

    def make_and_call():
        number, space = next(numbers), {}
        exec(compile(f"def made_{number}():\n for i in range(50000): pass", f"<made {number}>", "exec"), space)
        (call_0, call_1)[number % 2](space.pop(f"made_{number}"))

    repeat(make_and_call)


def waits():
    def hold():
        done.wait()

    def nap():
        time.sleep(SECONDS / 10)

    done = threading.Event()
    threading.Thread(target=hold).start()
    print("waiting", flush=True)
    for _ in range(10):
        nap()
    done.set()


SECONDS = float(sys.argv[1])
for case in sys.argv[2:]:
    globals()[case]()
