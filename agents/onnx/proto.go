package onnx

import "google.golang.org/protobuf/encoding/protowire"

// The numbers of the fields that are read, from onnx.proto.
const (
	modelIRVersion, modelGraph, modelMetadata = 1, 7, 14

	graphInitializer, graphInput, graphOutput = 5, 11, 12

	tensorElement, tensorName, tensorRawData, tensorExternalData, tensorDataLocation = 2, 8, 9, 13, 14

	attributeName, attributeInteger = 1, 3

	valueName, valueType, typeTensor, typeElement, typeShape, shapeDimension, dimensionValue = 1, 2, 1, 1, 2, 1, 1

	entryKey, entryValue = 1, 2
)

// bfloat16 is the number of that type of element.
const bfloat16 = 16

// message is a protocol buffer's fields, in order.
type message []field

type field struct {
	number protowire.Number
	kind   protowire.Type
	// value is as it is encoded, but without the length of a text or a message.
	value []byte
}

func parse(data []byte) (m message, _ error) {
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		value := data[tagSize:size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m = append(m, field{number, kind, value})
		data = data[size:]
	}
	return m, nil
}

func (m message) encode() (data []byte) {
	for _, f := range m {
		data = protowire.AppendTag(data, f.number, f.kind)
		if f.kind == protowire.BytesType {
			data = protowire.AppendVarint(data, uint64(len(f.value)))
		}
		data = append(data, f.value...)
	}
	return data
}

// last returns a field's value: the last, if it is given twice.
func (m message) last(number protowire.Number) (value []byte) {
	for _, f := range m {
		if f.number == number {
			value = f.value
		}
	}
	return value
}

func (m message) text(number protowire.Number) string { return string(m.last(number)) }

func (m message) number(number protowire.Number) int64 {
	value, _ := protowire.ConsumeVarint(m.last(number))
	return int64(value)
}

// child and children read a damaged message as an empty one. The runtime refuses its file.
func (m message) child(number protowire.Number) message {
	child, _ := parse(m.last(number))
	return child
}

func (m message) children(number protowire.Number) (children []message) {
	for _, f := range m {
		if f.number == number {
			child, _ := parse(f.value)
			children = append(children, child)
		}
	}
	return children
}

// entries reads a list of keys and values.
func (m message) entries(number protowire.Number) map[string]string {
	entries := map[string]string{}
	for _, entry := range m.children(number) {
		entries[entry.text(entryKey)] = entry.text(entryValue)
	}
	return entries
}
