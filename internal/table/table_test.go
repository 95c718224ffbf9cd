package table

import (
	"bytes"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/patience-rl/patience/internal/must"
)

type labelled struct {
	Number int64   `parquet:"number"`
	Labels []*bool `parquet:"labels,list"`
}

func TestFootersAreTrue(t *testing.T) {
	var output bytes.Buffer
	file, encoder := NewWriter[labelled](&output, nil), NewEncoder[labelled](0)
	for group := range 3 {
		for i := range 10 {
			*encoder.Add() = labelled{int64(100*group + i), append(make([]*bool, group), new(true))}
		}
		if err := file.Append(must.Get(encoder.Finish())); err != nil {
			t.Fatal(err)
		}
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	groups := must.Get(parquet.OpenFile(bytes.NewReader(output.Bytes()), int64(output.Len()))).Metadata().RowGroups
	if len(groups) != 3 {
		t.Fatalf("got %d row groups, want 3", len(groups))
	}
	for i, group := range groups {
		numbers, labels := group.Columns[0].MetaData.Statistics, group.Columns[1].MetaData.Statistics
		if int(group.Ordinal) != i || numbers.NullCount != 0 || labels.NullCount != int64(10*i) {
			t.Errorf("group %d has the ordinal %d, and %d and %d nulls", i, group.Ordinal, numbers.NullCount, labels.NullCount)
		}
		if most := parquet.Int64.Value(numbers.MaxValue).Int64(); most != int64(100*i+9) {
			t.Errorf("group %d has numbers up to %d", i, most)
		}
	}
}
