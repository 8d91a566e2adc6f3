// Writes a CPU profile and a heap profile of itself, to the two paths that it is given.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
)

const cpuNanoseconds = 300e6

var kept [][]byte
var sum int

func mix(value int) int { return value*value ^ value>>3 }

//go:noinline
func spin() {
	var usage syscall.Rusage
	for usage.Utime.Nano() < cpuNanoseconds {
		for i := 0; i < 1e6; i++ {
			sum = mix(sum + i)
		}
		syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	}
}

//go:noinline
func hoard() {
	for i := 0; i < 16; i++ {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func create(path string) *os.File {
	file, err := os.Create(path)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	pprof.StartCPUProfile(create(os.Args[1]))
	spin()
	pprof.StopCPUProfile()
	hoard()
	runtime.GC()
	pprof.WriteHeapProfile(create(os.Args[2]))
}
