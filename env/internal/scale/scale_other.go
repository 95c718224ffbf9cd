//go:build !amd64

package scale

var scaleCells = scalePortable
