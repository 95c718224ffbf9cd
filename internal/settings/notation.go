package settings

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// Options are the settings that follow the name of a game or an agent, in
// name[:key=value,…]. Callers Read every struct that they take, then check Done.
type Options struct {
	owner  string
	values map[string]string
	known  []string
	// areFlags has errors call a setting by its own name alone.
	areFlags bool
}

// Parse splits text into a name and its options.
func Parse(text string) (string, *Options, error) {
	name, list, _ := strings.Cut(text, ":")
	name = strings.TrimSpace(name)
	options, err := ParseList(name, list)
	return name, options, err
}

// ParseList reads key=value,… as the options of owner.
func ParseList(owner, list string) (*Options, error) {
	o := &Options{owner: owner, values: map[string]string{}}
	for more := strings.TrimSpace(list) != ""; more; {
		var item string
		item, list, more = cutItem(list)
		key, value, found := strings.Cut(item, "=")
		key = strings.TrimSpace(key)
		if !found || key == "" {
			return nil, usage.Errorf("%s: option %.60q is not of the form key=value%s", owner, item, quotingAdvice(len(o.values)))
		}
		if err := o.Add(map[string]string{key: unquote(strings.TrimSpace(value))}); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// Add gives more options, which must be new.
func (o *Options) Add(values map[string]string) error {
	for key, value := range values {
		if _, twice := o.values[key]; twice {
			return usage.Errorf("%s: option %.60q is given twice; keep one", o.owner, key)
		}
		o.values[key] = value
	}
	return nil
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

// Text returns the value of key as it was written, and whether it was given.
func (o *Options) Text(key string) (string, bool) {
	value, given := o.values[key]
	return value, given
}

// Read sets those settings of the struct at config that were given.
func (o *Options) Read(config any) error {
	list := List(config)
	for _, s := range list {
		o.known = append(o.known, s.Name)
	}
	for _, s := range list {
		if value, given := o.values[s.Name]; given {
			if !o.areFlags {
				s.label = o.owner + ": " + s.Name
			}
			if err := s.Set(value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Done returns an error for a key that nobody read.
func (o *Options) Done() error {
	for _, key := range slices.Sorted(maps.Keys(o.values)) {
		if len(o.known) == 0 {
			return usage.Errorf("%s has no option %.60q, nor any other", o.owner, key)
		}
		if !slices.Contains(o.known, key) {
			return usage.Errorf("%s has no option %.60q; its options are %s%s", o.owner, key, strings.Join(o.known, ", "), quotingAdvice(len(o.values)-1))
		}
	}
	return nil
}

// ReadAll is Read and Done. An unknown key comes first, as it may be the rest of a bad value.
func (o *Options) ReadAll(config any) error {
	err := o.Read(config)
	return cmp.Or(o.Done(), err)
}

// ReadGiven sets the settings of config from their texts, by name. It refuses any other name, as one that owner lacks.
func ReadGiven(owner string, given map[string]string, config any) error {
	return (&Options{owner: owner, values: given, areFlags: true}).ReadAll(config)
}

// Format writes name with the settings of config. It leaves out those that
// are as in defaults, unless that is nil.
func Format[T any](name string, config, defaults *T) string {
	var usual []Setting
	if defaults != nil {
		usual = List(defaults)
	}
	separator := ":"
	for i, s := range List(config) {
		if usual == nil || s.String() != usual[i].String() {
			name += separator + s.Name + "=" + s.String()
			separator = ","
		}
	}
	return name
}

// Help describes a setting to users.
type Help struct {
	Key     string `json:"key"`
	Values  string `json:"values"`
	Default string `json:"default"`
	About   string `json:"about"`
}

// Describe returns the help for structs that hold their defaults, unless a default tag says otherwise.
func Describe(defaults ...any) []Help {
	list := []Help{}
	for _, config := range defaults {
		for _, s := range List(config) {
			list = append(list, Help{s.Name, s.values(), s.Default(), s.Help})
		}
	}
	return list
}
