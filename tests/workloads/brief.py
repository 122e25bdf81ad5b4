"""Calls and generators' turns of under a microsecond, for S seconds. Usage: python3 brief.py S [fork]

Right answer: left and right have about half of the time each. With `fork`, a child does the same meanwhile.
"""
import os
import sys
import time


def step(number):
    return number + 1


def numbers():
    for number in range(20):
        yield step(number)


def left():
    return sum(numbers())


def right():
    return sum(numbers())


def main(seconds):
    while time.process_time() < seconds:
        for _ in range(2000):
            left()
            right()


child = os.fork() if sys.argv[2:] else 0
main(float(sys.argv[1]))
if child:
    os.wait()
