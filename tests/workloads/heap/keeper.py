"""Right answer: main > keep allocates 64 MiB, which is live at exit, and main > drop as much again, which is not."""

import os

kept = []


def keep():
    kept.append(bytearray(4 << 20))


def drop():
    bytearray(4 << 20)


def main():
    for _ in range(16):
        keep()
        drop()
    os._exit(0)


main()
