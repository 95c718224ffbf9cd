package games_test

import (
	"strings"
	"testing"
)

func TestAStationIsReadFromABeginningThatOnlyItHas(t *testing.T) {
	game := parse(t, "metro")
	with := func(covered string) string { return strings.Replace(metroPosition, "Euston, Victoria", covered, 1) }
	for typed, whole := range map[string]string{
		"Kings Cross, Euston":          "King's Cross St. Pancras, Euston",
		"KINGS CROSS Euston":           "King's Cross St. Pancras, Euston",
		"Euston King’s Cross St":       "Euston, King's Cross St. Pancras",
		"Euston Sq 2":                  "Euston Square, Angel",
		"Elephant, St James":           "Elephant & Castle, St. James's Park",
		"Aldgate Earl's Court":         "Aldgate, Earl's Court",
		"Tottenham Court -; Aldgate E": "Tottenham Court Road, Aldgate East",
	} {
		if digestOf(t, game, with(typed), 0) != digestOf(t, game, with(whole), 0) {
			t.Errorf("%q is not read as %q", typed, whole)
		}
	}
	for typed, nearest := range map[string]string{
		"Edgware Road":      "Edgware Road (Circle); Edgware Road (Bakerloo)",
		"Kings X":           "King's Cross St. Pancras",
		"Picadilly Circus":  "Piccadilly Circus",
		"Liverpool Station": "Liverpool Street",
		"An":                "Angel",
	} {
		if _, err := dealPositions(game, with(typed+", Victoria"), 0); err == nil || !strings.Contains(err.Error(), "the nearest are "+nearest) {
			t.Errorf("%q gives %v, want %s", typed, err, nearest)
		}
	}
}
