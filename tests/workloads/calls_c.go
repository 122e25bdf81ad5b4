// SPDX-License-Identifier: MIT
// The time is in main.inGo, into which main.mix is inlined, and in C that main.inC calls.
package main

/*
#include <time.h>
__attribute__((noinline)) long spin_in_c(long count) {
	volatile long sum = 0;
	for (long i = 0; i < count; i++)
		sum += i;
	return clock();
}
*/
import "C"

var sink int

func mix(s, i int) int { return (s*s*s ^ i) * s * s * 31 }

//go:noinline
func inGo() {
	s := 1
	for i := 0; i < 200000; i++ {
		s = mix(s, i)
	}
	sink = s
}

//go:noinline
func inC() bool { return C.spin_in_c(500000) < 300000 }

func main() {
	for inC() {
		inGo()
	}
}
