// Package guard makes plain gotch code safe. Run each step of work inside [Do]
// or [NoGrad]; package autograd does so for you. It needs the build tag torch,
// and Linux with glibc.
//
// Without a guard, gotch v0.9.1 goes wrong in these ways:
//
//   - Go's collector frees a tensor while libtorch is still reading it.
//   - A goroutine moves to another thread, whose gradient mode and last error differ.
//   - Memory grows, as the collector cannot see how large a tensor is.
//   - An operation writes its results to a malloc(0), which it leaks, and which four results overflow.
//   - A Must… function ends the process.
//
// The first and fourth are cured in C, by the linker's --wrap. That reaches every
// malloc in the program's own C code, so it is kept in this package, which a
// program opts into. Outside Do, malloc behaves as ever.
package guard
