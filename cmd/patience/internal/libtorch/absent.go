//go:build !torch

package libtorch

// Loaded returns nothing in a program without libtorch.
func Loaded() Build { return Build{} }
