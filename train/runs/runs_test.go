package runs

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

func TestFormatVersion1(t *testing.T) {
	record := must.Get(ReadRecord("testdata/v1"))
	if record.Algorithm != "ppo" || record.GameName != "metro" || !bytes.Contains(record.Settings, []byte(`"learning_rate"`)) {
		t.Errorf("record %+v", record)
	}
	if curve := must.Get(ReadMetrics("testdata/v1"))[WinRate]; len(curve) != 2 || curve[1].Step == 0 || curve[1].Value == 0 {
		t.Errorf("win rates %v", curve)
	}
}

// The file was written by TensorBoard's own Event message and RecordWriter.
func TestEventsAreTensorBoardsBytes(t *testing.T) {
	now := time.Unix(1_700_000_000, 500e6)
	got := append(versionEvent(now), scalarEvent(now, 300, "losses/entropy", 1.25)...)
	if want := must.Get(os.ReadFile("testdata/tensorboard.tfevents")); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestReopeningCutsTheLogBack(t *testing.T) {
	dir := t.TempDir()
	log := must.Get(OpenLog(dir, Mark{}))
	must.Get(0, log.Add("a", Point{1, 0.5, 10}))
	mark := must.Get(log.Sync())
	must.Get(0, log.Add("a", Point{2, 1, 20}))
	must.Get(0, log.Close())

	log = must.Get(OpenLog(dir, mark))
	if size := must.Get(os.Stat(filepath.Join(dir, EventsFile))).Size(); size != mark[1] {
		t.Errorf("the events have %d bytes, want %d", size, mark[1])
	}
	must.Get(0, log.Add("a", Point{2, 2, 21}))
	must.Get(0, log.metrics.append([]byte("3,2.5,a,2"))) // a line in the writing
	if got, want := must.Get(ReadMetrics(dir))["a"], []Point{{1, 0.5, 10}, {2, 2, 21}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	must.Get(0, log.metrics.append([]byte("x\n")))
	must.Get(0, log.Close())
	if _, err := ReadMetrics(dir); !usage.Is(err) || !strings.Contains(err.Error(), "line 4") {
		t.Errorf("a damaged line gave %v", err)
	}
}
