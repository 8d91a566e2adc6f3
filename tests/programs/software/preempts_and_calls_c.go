// Go preempts with the sampler's signal. Each collection below hangs unless that signal arrives.
package main

/*
#include <stdlib.h>
#include <time.h>

static long sum_in_c(long count) {
	long total = 0;
	for (long i = 0; i < count; i++) {
		volatile long *cell = malloc(sizeof *cell);
		*cell = i;
		total += *cell;
		free((void *)cell);
	}
	return total;
}
*/
import "C"

import (
	"fmt"
	"os/exec"
	"runtime"
	"time"
)

func spin() {
	for {
	}
}

func main() {
	const rounds = 10
	runtime.GOMAXPROCS(2)
	go spin()
	sums := make(chan C.long)
	for round := 0; round < rounds; round++ {
		go func() { sums <- C.sum_in_c(50000) }()
		runtime.GC()
		fmt.Println(<-sums)
	}
	for C.clock() < C.CLOCKS_PER_SEC/2 {
		time.Sleep(time.Millisecond)
	}
	fmt.Println(exec.Command("sh", "-c", "exit 4").Run())
}
