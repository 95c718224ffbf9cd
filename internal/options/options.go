// Package options reads the name[:key=value,…] notation of games and agents.
// Start at [Parse].
package options

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// Set holds the options of one name. Each reader takes its key out and keeps
// the first error for Done, so callers read every option and check once.
type Set struct {
	name   string
	values map[string]string
	known  []string
	// given counts the options.
	given int
	err   error
}

// Parse splits text into a name and its options.
func Parse(text string) (string, *Set, error) {
	name, list, _ := strings.Cut(text, ":")
	name = strings.TrimSpace(name)
	set, err := ParseList(name, list)
	return name, set, err
}

// ParseList reads key=value,… as the options of name.
func ParseList(name, list string) (*Set, error) {
	set := &Set{name: name, values: map[string]string{}}
	if strings.TrimSpace(list) == "" {
		return set, nil
	}
	for more := true; more; {
		var item string
		item, list, more = cutItem(list)
		key, value, found := strings.Cut(item, "=")
		key = strings.TrimSpace(key)
		if !found || key == "" {
			return nil, usage.Errorf("%s: option %.60q is not of the form key=value%s", name, item, quotingAdvice(set.given))
		}
		if _, twice := set.values[key]; twice {
			return nil, usage.Errorf("%s: option %.60q is given twice; keep one", name, key)
		}
		set.values[key], set.given = unquote(strings.TrimSpace(value)), set.given+1
	}
	return set, nil
}

// quotedItem matches key="value", where a quote inside the value is doubled.
var quotedItem = regexp.MustCompile(`^([^=,]*=\s*"(?:[^"]|"")*"\s*)(,|$)`)

func cutItem(list string) (item, rest string, more bool) {
	if parts := quotedItem.FindStringSubmatch(list); parts != nil {
		return parts[1], list[len(parts[0]):], parts[2] != ""
	}
	return strings.Cut(list, ",")
}

func unquote(value string) string {
	if !quotedItem.MatchString("=" + value) {
		return value
	}
	return strings.ReplaceAll(value[1:len(value)-1], `""`, `"`)
}

// quotingAdvice is for an option that may be the rest of another's value.
func quotingAdvice(otherOptions int) string {
	if otherOptions == 0 {
		return ""
	}
	return `; put a value that holds a comma in double quotes, as in key="a,b"`
}

// Text returns the value of key, and whether it was given.
func (s *Set) Text(key string) (string, bool) {
	s.known = append(s.known, key)
	value, given := s.values[key]
	delete(s.values, key)
	return value, given
}

// Refuse records that key has a value other than those wanted.
func (s *Set) Refuse(key, value, want string) {
	if s.err == nil {
		s.err = usage.Errorf("%s: %s is %.60q, want %s", s.name, key, value, want)
	}
}

// Choice returns the value of key, which must be one of choices.
func (s *Set) Choice(key, fallback string, choices ...string) string {
	value, given := s.Text(key)
	if !given {
		return fallback
	}
	if !slices.Contains(choices, value) {
		s.Refuse(key, value, "one of "+strings.Join(choices, ", "))
		return fallback
	}
	return value
}

// Switch reads an option of two values as false for off and true for on.
func (s *Set) Switch(key string, fallback bool, off, on string) bool {
	return s.Choice(key, Pick(fallback, off, on), off, on) == on
}

// Pick is the reverse of Switch.
func Pick(value bool, off, on string) string {
	if value {
		return on
	}
	return off
}

// Int returns the value of key, a whole number from low to high.
func (s *Set) Int(key string, fallback, low, high int) int {
	value, given := s.Text(key)
	if !given {
		return fallback
	}
	number, err := strconv.Atoi(value)
	if err != nil || number < low || number > high {
		s.Refuse(key, value, "a whole number from "+strconv.Itoa(low)+" to "+strconv.Itoa(high))
		return fallback
	}
	return number
}

// Float returns the value of key, a number from low to high.
func (s *Set) Float(key string, fallback, low, high float64) float64 {
	value, given := s.Text(key)
	if !given {
		return fallback
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(number) || number < low || number > high {
		s.Refuse(key, value, "a number from "+strconv.FormatFloat(low, 'f', -1, 64)+" to "+strconv.FormatFloat(high, 'f', -1, 64))
		return fallback
	}
	return number
}

// Done returns the first bad value, or an error for a key that nobody read.
func (s *Set) Done() error {
	if s.err != nil || len(s.values) == 0 {
		return s.err
	}
	unknown := slices.Min(slices.Collect(maps.Keys(s.values)))
	if len(s.known) == 0 {
		return usage.Errorf("%s has no option %.60q, nor any other", s.name, unknown)
	}
	return usage.Errorf("%s has no option %.60q; its options are %s%s", s.name, unknown, strings.Join(s.known, ", "), quotingAdvice(s.given-1))
}

// Name writes name with those of the key=value items that differ from the
// defaults, which stand in the same order.
func Name(name string, items, defaults []string) string {
	separator := ":"
	for i, item := range items {
		if item != defaults[i] {
			name += separator + item
			separator = ","
		}
	}
	return name
}
