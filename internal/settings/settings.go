// Package settings treats a struct's fields as named, bounded values, so that
// one declaration gives a hyperparameter its flag, its JSON key and its check.
// Start at [List].
//
// A field's json tag names it, with dashes for underscores; help describes it;
// and range ("low high") or choices ("a b c") bounds it.
package settings

import (
	"encoding"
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
	tag        reflect.StructTag
	value      reflect.Value
}

// List returns the settings of the struct that config points to, with those
// of the structs that it embeds.
func List(config any) []Setting {
	root := reflect.ValueOf(config).Elem()
	var list []Setting
	for _, field := range reflect.VisibleFields(root.Type()) {
		if help := field.Tag.Get("help"); help != "" {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			list = append(list, Setting{strings.ReplaceAll(key, "_", "-"), help, field.Tag, root.FieldByIndex(field.Index)})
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

func (s Setting) inBounds() bool {
	if choices := s.tag.Get("choices"); choices != "" {
		return slices.Contains(strings.Fields(choices), s.String())
	}
	lowText, highText, bounded := strings.Cut(s.tag.Get("range"), " ")
	if !bounded {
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

// Want says what values the setting takes.
func (s Setting) Want() string {
	bounds := strings.Replace(s.tag.Get("range"), " ", " to ", 1)
	switch _, isText := s.value.Addr().Interface().(encoding.TextUnmarshaler); {
	case isText:
		return "a time such as 90s or 2m, from " + bounds
	case s.value.CanInt():
		return "a whole number from " + bounds
	case s.value.CanFloat():
		return "a number from " + bounds
	case s.value.Kind() == reflect.Slice:
		return "whole numbers separated by commas"
	}
	return "one of " + strings.ReplaceAll(s.tag.Get("choices"), " ", ", ")
}

func (s Setting) refuse(text string) error {
	return usage.Errorf("`%s` is %.40q, want %s", s.Name, text, s.Want())
}

// String writes the value as Set reads it.
func (s Setting) String() string {
	if list, ok := s.value.Interface().([]int); ok {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ",")
	}
	return fmt.Sprint(s.value.Interface())
}

// Set reads a value. Whole numbers may be written as 2e6, 500k or 20M.
func (s Setting) Set(text string) error {
	var err error
	switch field := s.value.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = field.UnmarshalText([]byte(text))
	case *string:
		*field = text
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
	case *bool:
		*field, err = strconv.ParseBool(text)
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
	if err != nil || !s.inBounds() {
		return s.refuse(text)
	}
	return nil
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
