// Spends the same CPU time in Go, in C called from Go and in making garbage. Then it blocks.
package main

/*
#include <time.h>

static long now_ms(void) { return clock() / (CLOCKS_PER_SEC / 1000); }

__attribute__((noinline)) static long spin_in_c(long count) {
	volatile long total = 0;
	for (long i = 0; i < count; i++)
		total += i;
	return total;
}
*/
import "C"

import "syscall"

const partMs = 300

var sink int

//go:noinline
func spinInGo(count int) {
	for i := 0; i < count; i++ {
		sink += i
	}
}

//go:noinline
func stayInGo() {
	for end := C.now_ms() + partMs; C.now_ms() < end; {
		spinInGo(1000000)
	}
}

//go:noinline
func callC() {
	for end := C.now_ms() + partMs; C.now_ms() < end; {
		sink += int(C.spin_in_c(1000000))
	}
}

var kept [][]byte

//go:noinline
func makeGarbage() {
	for end := C.now_ms() + partMs; C.now_ms() < end; {
		for i := 0; i < 1000; i++ {
			kept = append(kept[:i%100], make([]byte, 1000))
		}
	}
}

//go:noinline
func blockInKernel() {
	for i := 0; i < 10; i++ {
		syscall.Nanosleep(&syscall.Timespec{Nsec: 30_000_000}, nil)
	}
}

func main() {
	done := make(chan bool)
	go func() {
		stayInGo()
		callC()
		makeGarbage()
		blockInKernel()
		done <- true
	}()
	<-done
}
