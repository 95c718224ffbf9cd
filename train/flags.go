package train

import (
	"flag"

	"github.com/patience-rl/patience/internal/settings"
)

// AddFlags gives a program of your own the flags of `patience train`: one for
// each of the settings, with its present value as the default, and -out,
// -resume, -force and -workers.
func AddFlags(flags *flag.FlagSet, config Settings, options *Options) {
	for _, setting := range settings.List(config) {
		flags.Func(setting.Name, setting.Help+" (default "+setting.String()+")", setting.Set)
	}
	flags.StringVar(&options.Out, "out", options.Out, "the run's folder")
	flags.BoolVar(&options.Resume, "resume", options.Resume, "continue the run that is in the folder")
	flags.BoolVar(&options.Force, "force", options.Force, "replace the run that is in the folder")
	flags.IntVar(&options.Workers, "workers", options.Workers, "threads to use, or all cores for 0")
}
