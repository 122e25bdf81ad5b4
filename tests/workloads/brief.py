"""Calls and generators' turns of under a microsecond, for S seconds. Usage: python3 brief.py S

Right answer: left and right have about half of the time each.
"""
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


main(float(sys.argv[1]))
