// Package must shortens the steps of a test that are not what it tests.
package must

// Get returns value, and panics on an error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
