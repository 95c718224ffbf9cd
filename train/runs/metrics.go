package runs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// The metrics of the policy's best actions on validation deals: the share won, and the score
// where that is the reward. The ends of their 95% intervals have Low and High after their names.
const (
	WinRate   = "eval/win_rate"
	MeanCards = "eval/mean_cards"
	Low, High = "_low", "_high"
)

const (
	metricsHeader = "step,seconds,name,value"
	maxMetrics    = 5_000_000
	maxLineLength = 1 << 16
)

// Point is a metric's value after some steps and seconds of training.
type Point struct {
	Step    int64   `json:"step"`
	Seconds float64 `json:"seconds"`
	Value   float64 `json:"value"`
}

// ReadMetrics returns each metric of the run in dir, in order of steps. The
// run may still be going.
func ReadMetrics(dir string) (map[string][]Point, error) {
	path := filepath.Join(dir, MetricsFile)
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("cannot read the run's metrics: %w", err)
	}
	defer func() { _ = file.Close() }()
	metrics, lines := map[string][]Point{}, bufio.NewReaderSize(file, maxLineLength)
	for number := 1; number <= maxMetrics+1; number++ {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return metrics, nil // a last line with no end is still being written
		} else if err != nil {
			return nil, usage.Errorf("cannot read %s line %d: %w", path, number, err)
		}
		text := strings.TrimRight(string(line), "\r\n")
		if number == 1 && text == metricsHeader {
			continue
		}
		name, point, err := parsePoint(text)
		if err != nil {
			return nil, usage.Damagedf("%s line %d is %.60q, want %s", path, number, text, metricsHeader)
		}
		metrics[name] = append(metrics[name], point)
	}
	return nil, usage.Errorf("%s has more than %d lines; read it with DuckDB, or train with a larger log-every", path, maxMetrics)
}

func parsePoint(line string) (string, Point, error) {
	cells := strings.Split(line, ",")
	if len(cells) != 4 {
		return "", Point{}, strconv.ErrSyntax
	}
	step, stepErr := strconv.ParseInt(cells[0], 10, 64)
	seconds, secondsErr := strconv.ParseFloat(cells[1], 64)
	value, valueErr := strconv.ParseFloat(cells[3], 64)
	return cells[2], Point{step, seconds, value}, errors.Join(stepErr, secondsErr, valueErr)
}

// Mark is a length of each of a Log's files.
type Mark [2]int64

// Log writes metrics to the plain file and to TensorBoard's.
type Log struct{ metrics, events logFile }

type logFile struct {
	file   *os.File
	length int64
}

// OpenLog opens the metrics of the run in dir and cuts them back to from, so
// that a resumed run logs no step twice. The zero Mark starts them afresh.
func OpenLog(dir string, from Mark) (*Log, error) {
	log := &Log{}
	err := log.metrics.open(filepath.Join(dir, MetricsFile), from[0], []byte(metricsHeader+"\n"))
	if err := cmp.Or(err, log.events.open(filepath.Join(dir, EventsFile), from[1], versionEvent(time.Now()))); err != nil {
		_ = log.Close()
		return nil, err
	}
	return log, nil
}

func (f *logFile) open(path string, length int64, header []byte) error {
	// The file may have been deleted or cut since the checkpoint.
	if info, err := os.Stat(path); err == nil && length > 0 && info.Size() >= length {
		f.length = length
	}
	err := output.Do(func() (err error) {
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		return cmp.Or(err, os.Truncate(path, f.length))
	})
	if err != nil || f.length > 0 {
		return err
	}
	return f.append(header)
}

func (f *logFile) append(data []byte) error {
	err := output.Do(func() error {
		_, err := f.file.Write(data)
		return err
	})
	if err != nil {
		_ = output.Do(func() error { return f.file.Truncate(f.length) }) // leave no half line on a full disk
		return err
	}
	f.length += int64(len(data))
	return nil
}

// Add logs one value.
func (l *Log) Add(name string, p Point) error {
	if name == "" || strings.ContainsAny(name[:1], "=+-@") || strings.ContainsAny(name, ",\"\r\n") {
		return usage.Errorf("a metric is named %.60q, want a name such as losses/value_loss", name)
	}
	if err := l.metrics.append(fmt.Appendf(nil, "%d,%.3f,%s,%.7g\n", p.Step, p.Seconds, name, p.Value)); err != nil {
		return err
	}
	return l.events.append(scalarEvent(time.Now(), p.Step, name, p.Value))
}

// Sync puts the log on disk and returns how far it goes.
func (l *Log) Sync() (Mark, error) {
	return Mark{l.metrics.length, l.events.length}, errors.Join(output.Do(l.metrics.file.Sync), output.Do(l.events.file.Sync))
}

// Close closes the files.
func (l *Log) Close() error { return errors.Join(l.metrics.file.Close(), l.events.file.Close()) }
