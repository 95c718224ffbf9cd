package runs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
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
	metrics := map[string][]Point{}
	lines := bufio.NewScanner(file)
	lines.Split(wholeLines)
	for number := 1; lines.Scan(); number++ {
		if number == 1 && lines.Text() == metricsHeader {
			continue
		}
		if number > maxMetrics {
			return nil, usage.Errorf("%s has more than %d lines; read it with DuckDB, or train with a larger log-every", path, maxMetrics)
		}
		name, point, err := parsePoint(lines.Text())
		if err != nil {
			return nil, usage.Damagedf("%s line %d is %.60q, want %s", path, number, lines.Text(), metricsHeader)
		}
		metrics[name] = append(metrics[name], point)
	}
	if err := lines.Err(); err != nil {
		return nil, usage.Errorf("cannot read %s: %w", path, err)
	}
	return metrics, nil
}

// wholeLines leaves out a last line that is still being written.
func wholeLines(data []byte, _ bool) (int, []byte, error) {
	line, _, whole := bytes.Cut(data, []byte{'\n'})
	if !whole {
		return 0, nil, nil
	}
	return len(line) + 1, bytes.TrimSuffix(line, []byte{'\r'}), nil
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
type Log struct {
	files []*os.File // as in Mark
	mark  Mark
}

// OpenLog opens the metrics of the run in dir and cuts them back to from, so
// that a resumed run logs no step twice. The zero Mark starts them afresh.
func OpenLog(dir string, from Mark) (*Log, error) {
	log := &Log{}
	headers := [][]byte{[]byte(metricsHeader + "\n"), versionEvent(time.Now())}
	for i, name := range []string{MetricsFile, EventsFile} {
		if err := log.open(filepath.Join(dir, name), from[i], headers[i]); err != nil {
			return nil, errors.Join(err, log.Close())
		}
	}
	return log, nil
}

func (l *Log) open(path string, length int64, header []byte) error {
	var file *os.File
	err := output.Do(func() (err error) {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	i := len(l.files)
	l.files = append(l.files, file)
	if info, err := file.Stat(); err != nil || length < 0 || info.Size() < length {
		length = 0 // the file was deleted or cut since the checkpoint
	}
	l.mark[i] = length
	if err := output.Do(func() error { return os.Truncate(path, length) }); err != nil || length > 0 {
		return err
	}
	return l.append(i, header)
}

func (l *Log) append(i int, data []byte) error {
	err := output.Do(func() error {
		_, err := l.files[i].Write(data)
		return err
	})
	if err != nil {
		_ = output.Do(func() error { return l.files[i].Truncate(l.mark[i]) }) // leave no half line on a full disk
		return err
	}
	l.mark[i] += int64(len(data))
	return nil
}

// Add logs one value.
func (l *Log) Add(name string, p Point) error {
	if name == "" || strings.ContainsAny(name[:1], "=+-@") || strings.ContainsAny(name, ",\"\r\n") {
		return usage.Errorf("a metric is named %.60q, want a name such as losses/value_loss", name)
	}
	if err := l.append(0, fmt.Appendf(nil, "%d,%.3f,%s,%.7g\n", p.Step, p.Seconds, name, p.Value)); err != nil {
		return err
	}
	return l.append(1, scalarEvent(time.Now(), p.Step, name, p.Value))
}

// Sync puts the log on disk and returns how far it goes.
func (l *Log) Sync() (Mark, error) {
	return l.mark, errors.Join(output.Do(l.files[0].Sync), output.Do(l.files[1].Sync))
}

// Close closes the files.
func (l *Log) Close() (err error) {
	for _, file := range l.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
