"""The program in python.data: it spins in one function, under another."""

import time


def heavy():
    while time.process_time() < 0.3:
        sum(range(10000))


def serve():
    heavy()


serve()
