// Package version says which build of Patience this is.
package version

// Release is the version without its commit.
const Release = "0.4.0"

// commit is set by the Makefile, through the linker.
var commit string

// String returns the release, and the commit if the build recorded one, as in
// "0.4.0+3f2a9c1".
func String() string {
	if commit == "" {
		return Release
	}
	return Release + "+" + commit
}
