// Package settings treats a struct's fields as named, bounded values, so that
// one declaration gives a hyperparameter, or an option of a game or an agent,
// its name, its help, its reading and its check. Start at [List].
//
// A field with a help tag is a setting. Its name or json tag names it, with
// dashes for underscores. Its range ("low high") or choices ("a b c") bounds it;
// a bool's two choices stand for false and true. The word of an unbounded tag stands for -1.
package settings

import (
	"cmp"
	"encoding"
	"flag"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patience-rl/patience/internal/usage"
)

// Setting is one field. It is a flag.Value.
type Setting struct {
	Name, Help string
	// label is what errors call it.
	label string
	tag   reflect.StructTag
	value reflect.Value
}

// Reader is a setting of a type that reads its own text. Its errors call the setting by that name.
type Reader interface {
	Read(name, text string) error
}

// List returns the settings of the struct that config points to, with those
// of the structs that it embeds.
func List(config any) []Setting {
	root := reflect.ValueOf(config).Elem()
	var list []Setting
	for _, field := range reflect.VisibleFields(root.Type()) {
		if help := field.Tag.Get("help"); help != "" {
			key, _, _ := strings.Cut(cmp.Or(field.Tag.Get("name"), field.Tag.Get("json")), ",")
			name := strings.ReplaceAll(key, "_", "-")
			list = append(list, Setting{name, help, "`" + name + "`", field.Tag, root.FieldByIndex(field.Index)})
		}
	}
	return list
}

// Check returns an error for the first setting that is out of bounds.
func Check(config any) error {
	for _, s := range List(config) {
		if !s.inBounds() {
			return s.refuse(s.String())
		}
	}
	return nil
}

// Default returns the value, or for one that depends on others the words of its default tag.
func (s Setting) Default() string { return cmp.Or(s.tag.Get("default"), s.String()) }

func (s Setting) choices() []string { return strings.Fields(s.tag.Get("choices")) }

func (s Setting) isUnbounded() bool { return s.tag.Get("unbounded") != "" && s.value.Int() == -1 }

func (s Setting) inBounds() bool {
	if choices := s.choices(); len(choices) > 0 {
		return slices.Contains(choices, s.String())
	}
	lowText, highText, bounded := strings.Cut(s.tag.Get("range"), " ")
	if !bounded || s.isUnbounded() {
		return true
	}
	number := func(text string) float64 {
		if span, err := time.ParseDuration(text); err == nil {
			return float64(span)
		}
		value, _ := strconv.ParseFloat(text, 64) // the text is a tag or a String
		return value
	}
	value := number(s.String())
	return value >= number(lowText) && value <= number(highText)
}

// values lists the choices, or gives the range.
func (s Setting) values() string {
	bounds := strings.Replace(s.tag.Get("range"), " ", " to ", 1)
	if word := s.tag.Get("unbounded"); word != "" {
		return bounds + ", or " + word
	}
	return cmp.Or(s.tag.Get("values"), bounds, strings.Join(s.choices(), ", "))
}

// want says what values the setting takes.
func (s Setting) want() string {
	switch _, isText := s.value.Addr().Interface().(encoding.TextUnmarshaler); {
	case len(s.choices()) > 0:
		return "one of " + s.values()
	case isText:
		return "a time such as 90s or 2m, from " + s.values()
	case s.value.CanInt():
		return "a whole number from " + s.values()
	case s.value.CanFloat():
		return "a number from " + s.values()
	case s.value.Kind() == reflect.Slice:
		return "whole numbers separated by commas"
	}
	return "true or false"
}

func (s Setting) refuse(text string) error {
	return usage.Errorf("%s is %.40q, want %s", s.label, text, s.want())
}

// String writes the value as Set reads it.
func (s Setting) String() string {
	if s.isUnbounded() {
		return s.tag.Get("unbounded")
	}
	if choices := s.choices(); s.value.Kind() == reflect.Bool && len(choices) == 2 {
		return map[bool]string{false: choices[0], true: choices[1]}[s.value.Bool()]
	}
	if list, ok := s.value.Interface().([]int); ok {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ",")
	}
	return fmt.Sprint(s.value.Interface())
}

// Set reads a value. Whole numbers may be written as 2e6, 500k or 20M.
func (s Setting) Set(text string) error {
	if word := s.tag.Get("unbounded"); word != "" && text == word {
		s.value.SetInt(-1)
		return nil
	}
	var err error
	switch field := s.value.Addr().Interface().(type) {
	case Reader:
		return field.Read(s.label, text)
	case flag.Value:
		return field.Set(text)
	case encoding.TextUnmarshaler:
		err = field.UnmarshalText([]byte(text))
	case *string:
		*field = text
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
	case *bool:
		*field, err = s.parseBool(text)
	case *[]int:
		*field, err = parseList(text)
	default:
		if !s.value.CanInt() {
			return usage.Errorf("`%s` is of type %s, which cannot be read from text", s.Name, s.value.Type())
		}
		var count int64
		count, err = parseCount(text)
		s.value.SetInt(count)
	}
	if err != nil || !s.inBounds() || s.isUnbounded() {
		return s.refuse(text)
	}
	return nil
}

func (s Setting) parseBool(text string) (bool, error) {
	if len(s.choices()) > 0 {
		text = strconv.Itoa(slices.Index(s.choices(), text))
	}
	return strconv.ParseBool(text)
}

func parseList(text string) (list []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		number, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		list = append(list, number)
	}
	return list, nil
}

func parseCount(text string) (int64, error) {
	if count, err := strconv.ParseInt(text, 10, 64); err == nil {
		return count, nil
	}
	value, err := strconv.ParseFloat(strings.NewReplacer("k", "e3", "M", "e6").Replace(text), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > 1<<53 {
		return 0, strconv.ErrSyntax
	}
	return int64(value), nil
}
