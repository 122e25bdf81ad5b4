// SPDX-License-Identifier: MIT
// goroutines split [brief]: 75% in main.(*Cart).Total and 25% in main.sum[...], both below main.work. Total's time is in main.mix,
// which is inlined into main.price, which is inlined into it.
// goroutines runtime: clears, copies, allocates, grows stacks, reads the clock and takes signals, all below main.churn.
// goroutines serve: main.handle is called 21 times, each time on a new goroutine whose stack must grow at the entry. The
// last call moves its stack again, waits, and takes 300 ms.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"syscall"
	"time"
)

type Cart struct{ items int }

var sink int

func mix(s, i int) int {
	return (s*s*s ^ i) * s * s * 31 // mix
}

func price(s, i int) int {
	return mix(s, i) // price
}

//go:noinline
func (c *Cart) Total() int {
	s := 1
	for i := 0; i < c.items; i++ {
		s = price(s, i) // Total
	}
	return s
}

//go:noinline
func sum[T int | int64](count T) T {
	s := T(1)
	for i := T(0); i < count; i++ {
		s = (s*s*s ^ i) * s * s * 31
	}
	return s
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:noinline
func work() {
	sink += (&Cart{300000}).Total() // work
	sink += sum(100000)
}

type block struct{ words [64]int }

var kept [64][]byte
var blocks [2]block

//go:noinline
func clearAndCopy() {
	for i := 0; i < 20000; i++ {
		blocks[i&1] = block{}
		blocks[0] = blocks[i&1]
	}
}

//go:noinline
func allocate() {
	for i := range kept {
		kept[i] = make([]byte, 40000)
	}
}

//go:noinline
func readClock() {
	for i := 0; i < 5000; i++ {
		sink += time.Now().Nanosecond()
	}
}

//go:noinline
func descend(depth int) int {
	var room [128]int
	room[depth&127] = depth
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + room[sink&127]
}

//go:noinline
func churn(done chan bool) {
	clearAndCopy()
	allocate()
	readClock()
	sink += descend(40)
	done <- true
}

//go:noinline
func handle(slow bool) int {
	var room [2048]int
	room[sink&2047] = 1
	if slow {
		sink += descend(1000)
		time.Sleep(300 * time.Millisecond)
	}
	return room[7]
}

func main() {
	done := make(chan bool)
	switch os.Args[1] {
	case "split":
		for limit := 500 * time.Millisecond; cpuTime() < limit; {
			if len(os.Args) > 2 {
				limit = 100 * time.Millisecond
			}
			work()
		}
	case "runtime":
		pprof.StartCPUProfile(io.Discard)
		for cpuTime() < 700*time.Millisecond {
			go churn(done)
			<-done
		}
	case "serve":
		for i := 0; i <= 20; i++ {
			go func() { handle(i == 20); done <- true }()
			<-done
			time.Sleep(10 * time.Millisecond)
		}
	}
	fmt.Println("done")
}
