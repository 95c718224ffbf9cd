//go:build !amd64

package table

var compare = comparePortable
