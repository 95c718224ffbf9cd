package runs

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers in TensorBoard's event.proto and summary.proto.
const (
	eventWallTime    = 1
	eventStep        = 2
	eventFileVersion = 3
	eventSummary     = 5
	summaryValue     = 1
	valueTag         = 1
	valueSimple      = 2
)

func versionEvent(now time.Time) []byte {
	return frame(appendBytes(newEvent(now), eventFileVersion, []byte("brain.Event:2")))
}

func scalarEvent(now time.Time, step int64, name string, x float64) []byte {
	value := protowire.AppendTag(appendBytes(nil, valueTag, []byte(name)), valueSimple, protowire.Fixed32Type)
	value = protowire.AppendFixed32(value, math.Float32bits(float32(x)))
	event := protowire.AppendTag(newEvent(now), eventStep, protowire.VarintType)
	event = protowire.AppendVarint(event, uint64(step))
	return frame(appendBytes(event, eventSummary, appendBytes(nil, summaryValue, value)))
}

func newEvent(now time.Time) []byte {
	event := protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type)
	return protowire.AppendFixed64(event, math.Float64bits(float64(now.UnixMicro())/1e6))
}

func appendBytes(dst []byte, field protowire.Number, data []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, field, protowire.BytesType), data)
}

// frame makes a TFRecord: the length and the data, each followed by its checksum.
func frame(data []byte) []byte {
	record := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	record = binary.LittleEndian.AppendUint32(record, maskedCRC(record))
	return binary.LittleEndian.AppendUint32(append(record, data...), maskedCRC(data))
}

func maskedCRC(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)), -15) + 0xa282ead8
}
