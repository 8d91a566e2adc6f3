// Uses no C, so it is linked statically.
package main

import "syscall"

func main() {
	syscall.Write(syscall.Stdout, []byte("hello\n"))
}
