// Writes Go's own profiles: pprof_writer CPU_FILE HEAP_FILE.
// Right answer: nearly all CPU time is in main.spin, which holds the inlined main.mix, under the label tenant=acme.
// main.keep holds 4 MiB, and main.waste allocated 16 MiB that are gone.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
)

var sink uint64
var kept, wasted []byte

func mix(x uint64) uint64 { return (x ^ x>>31) * 0x9e3779b97f4a7c15 % 1000003 }

func cpuTime() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano()
}

//go:noinline
func spin() {
	for end := cpuTime() + 300e6; cpuTime() < end; {
		for i := 0; i < 1000000; i++ {
			sink = mix(sink + 1)
		}
	}
}

//go:noinline
func keep() { kept = make([]byte, 4<<20) }

//go:noinline
func waste() { wasted = make([]byte, 16<<20); wasted = nil }

func main() {
	runtime.MemProfileRate = 4096
	cpu, _ := os.Create(os.Args[1])
	pprof.StartCPUProfile(cpu)
	pprof.Do(context.Background(), pprof.Labels("tenant", "acme"), func(context.Context) { spin() })
	pprof.StopCPUProfile()
	keep()
	waste()
	runtime.GC()
	runtime.GC()
	heap, _ := os.Create(os.Args[2])
	pprof.WriteHeapProfile(heap)
}
