package table

import (
	"math"
	"reflect"

	"github.com/parquet-go/parquet-go"
)

// set fills a field that lies inside depth lists from its values, and reuses its
// memory. Unlike parquet-go's own reader it can be given a bounded row, and
// takes a file in which another tool has made every column optional.
func set(field reflect.Value, values []parquet.Value, depth int) {
	switch value := values[0]; field.Kind() {
	case reflect.Bool:
		field.SetBool(value.Boolean())
	case reflect.Int64:
		field.SetInt(value.Int64())
	case reflect.Int, reflect.Int32:
		field.SetInt(int64(value.Int32()))
	case reflect.Uint16:
		// A number that does not fit must not wrap round to one that looks right.
		field.SetUint(min(uint64(value.Uint32()), math.MaxUint16))
	case reflect.Float32:
		field.SetFloat(float64(value.Float()))
	case reflect.Float64:
		field.SetFloat(value.Double())
	case reflect.String:
		field.SetString(string(value.ByteArray()))
	case reflect.Pointer:
		if field.SetZero(); !value.IsNull() {
			field.Set(reflect.New(field.Type().Elem()))
			set(field.Elem(), values, depth)
		}
	case reflect.Slice:
		if field.Type().Elem().Kind() == reflect.Uint8 {
			field.SetBytes(append(field.Bytes()[:0], value.ByteArray()...))
		} else {
			setList(field, values, depth+1)
		}
	}
}

// setList cuts values into items where their repetition level is the list's own,
// or lower. A null stands for an empty list, unless the items can be null or empty.
func setList(list reflect.Value, values []parquet.Value, depth int) {
	itemKind := list.Type().Elem().Kind()
	takesNulls := itemKind == reflect.Pointer || itemKind == reflect.Slice
	list.SetLen(0)
	list.Grow(len(values))
	list.SetLen(len(values))
	items := 0
	for start, end := 0, 1; start < len(values); end++ {
		if end < len(values) && values[end].RepetitionLevel() > depth {
			continue
		}
		if takesNulls || !values[start].IsNull() {
			set(list.Index(items), values[start:end], depth)
			items++
		}
		start = end
	}
	list.SetLen(items)
}
