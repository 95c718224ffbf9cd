package train

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// Call is what a command line asks of a run's settings.
type Call struct {
	// Algorithm, unless it is "", must be that of any run that is read.
	Algorithm string
	// Repeat is the folder of a run to repeat, or "".
	Repeat string
	// Given has the text of each setting that was named.
	Given map[string]string
}

// Apply changes config to the settings of the run that is repeated or resumed,
// whose record it returns, and then to those that are given. That run's files are
// found from any folder, and training refuses one that has changed since.
func (c Call) Apply(config Settings, options Options) (record *runs.Record, err error) {
	dir := c.Repeat
	if filepath.Base(dir) == runs.RecordFile {
		dir = filepath.Dir(dir)
	}
	if dir == "" && options.Resume && runs.Is(latestRun(options.Out)) {
		dir = latestRun(options.Out)
	}
	if dir != "" {
		if record, err = c.read(dir, config); err != nil {
			return nil, err
		}
	}
	for _, setting := range settings.List(config) {
		if text, isGiven := c.Given[setting.Name]; isGiven {
			if err := setting.Set(text); err != nil {
				return nil, err
			}
		}
	}
	common := config.common()
	_, hasSteps := c.Given["steps"]
	_, hasTime := c.Given["time"]
	switch {
	case hasSteps && !hasTime && common.Steps == 0:
		return nil, usage.Errorf("`steps` is 0, want more, such as 20M")
	case hasTime && !hasSteps && common.Time == 0:
		return nil, usage.Errorf("`time` is 0, want more, such as 2m")
	}
	return record, nil
}

func (c Call) read(dir string, config Settings) (*runs.Record, error) {
	record, err := runs.ReadRecord(dir)
	if err != nil {
		return nil, err
	}
	if c.Algorithm != "" && record.Algorithm != c.Algorithm {
		return nil, usage.Mismatchf("%s holds a run of %.20s, not of %s", dir, record.Algorithm, c.Algorithm)
	}
	decoder := json.NewDecoder(bytes.NewReader(currentSettings(record)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(config); err != nil {
		return nil, usage.Damagedf("cannot use the settings in %s, a run of %.20s: %w", filepath.Join(dir, runs.RecordFile), record.Algorithm, err)
	}
	record.Sources = slices.DeleteFunc(record.Sources, func(source runs.Source) bool {
		_, isReplaced := c.Given[source.Setting]
		return isReplaced
	})
	paths := map[string][]string{}
	for _, source := range record.Sources {
		paths[source.Setting] = append(paths[source.Setting], source.Path)
	}
	for _, setting := range settings.List(config) {
		if found := paths[setting.Name]; len(found) > 0 {
			_ = setting.Set(found[0]) // any text is a path
		}
	}
	if cloning, ok := config.(*BCConfig); ok && len(paths["data"]) > 0 {
		cloning.MoreData = paths["data"][1:]
	}
	config.common().earlier = &record
	return &record, nil
}

// Offered lists the settings that a command line should offer for an algorithm.
func Offered(config Settings) []settings.Setting {
	list := settings.List(config)
	if _, isTD := config.(*TDConfig); !isTD {
		return list
	}
	for i, setting := range list {
		list[i].Help = cmp.Or(tdHelp[setting.Name], setting.Help)
	}
	// A game has one set of inputs for its afterstates.
	return slices.DeleteFunc(list, func(setting settings.Setting) bool { return setting.Name == "features" })
}

// Main is the main function of a program that trains. It reads the flags of AddFlags and the program's own, and
// calls run. Ctrl-C ends run's context, which saves the run. An error is printed, and ends the program.
func Main(config Settings, defaultOut string, run func(context.Context, Options) error) {
	options := Options{Out: defaultOut}
	AddFlags(flag.CommandLine, config, &options)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, options); err != nil {
		log.Fatal(err)
	}
}

// AddFlags gives a program of your own the flags of `patience train`: one for each
// of the settings, with its present value as the default, and -out, -config, -resume,
// -force and -workers. The run then shows its progress and notes on standard error.
func AddFlags(flags *flag.FlagSet, config Settings, options *Options) {
	options.Bar = true
	if options.Note == nil {
		options.Note = func(text string) { fmt.Fprintln(os.Stderr, "note:", text) }
	}
	call := Call{Given: map[string]string{}}
	defaults, _ := json.Marshal(config) // the run refuses settings that do not encode
	// Flags come in any order, so each works out all settings afresh.
	apply := func() error {
		_ = json.Unmarshal(defaults, config)
		config.common().earlier = nil
		if _, err := call.Apply(config, *options); err == nil {
			return nil
		}
		// A later flag may name another folder, and the run itself refuses one that it cannot resume.
		_, err := call.Apply(config, Options{})
		return err
	}
	add := func(name, help string, set func(string)) {
		flags.Func(name, help, func(text string) error {
			set(text)
			return apply()
		})
	}
	for _, setting := range Offered(config) {
		add(setting.Name, setting.Help+" (default "+setting.String()+")", func(text string) { call.Given[setting.Name] = text })
	}
	add("out", "the run's folder (default "+options.Out+")", func(dir string) { options.Out = dir })
	add("config", "repeat the run in this folder, changing only the settings that are given", func(dir string) { call.Repeat = dir })
	flags.BoolFunc("resume", "continue the run that is in the folder", func(text string) (err error) {
		if options.Resume, err = strconv.ParseBool(text); err != nil {
			return err
		}
		return apply()
	})
	flags.BoolVar(&options.Force, "force", options.Force, "replace the run that is in the folder")
	flags.IntVar(&options.Workers, "workers", options.Workers, "threads to use, or all cores for 0")
}
