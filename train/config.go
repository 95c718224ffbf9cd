// Package train teaches a policy to play: by PPO, or by cloning the behaviour
// in a dataset. Games are played in Go and updates are computed in libtorch,
// so training needs the build tag torch and the flags of scripts/with-torch.sh.
//
// Every random choice comes from a generator keyed by the seed and a counter,
// so a run depends neither on its workers nor on where it was stopped and resumed.
package train

import (
	"time"
)

// Config holds the settings that all algorithms have. Start from DefaultPPO or DefaultBC.
type Config struct {
	Steps int64    `json:"steps" range:"0 1e15" help:"train for this many steps, such as 20M; schedules follow the step count"`
	Time  Duration `json:"time" range:"0s 8760h" help:"stop after this long, such as 2m; without --steps, schedules follow the clock"`
	Seed  int64    `json:"seed" range:"0 1e19" help:"seed of the first weights, the choice of deals and all sampling"`

	Init     string `json:"init" help:"start from this policy, with its inputs and its shape"`
	Features string `json:"features" help:"the network's inputs: actions (features of each legal action, the default if the game has them), tensor, or a set's name"`
	Hidden   []int  `json:"hidden" help:"widths of the hidden layers, each a multiple of 16; 64,32 unless --init says otherwise"`

	LearningRate      float64 `json:"learning_rate" range:"0 1" help:"Adam's rate at the start"`
	FinalLearningRate float64 `json:"final_learning_rate" range:"0 1" help:"its rate at the end; it moves there in a straight line"`
	Warmup            float64 `json:"warmup" range:"0 1" help:"share of the run over which the rate rises from nothing"`
	AdamBeta1         float64 `json:"adam_beta1" range:"0 0.999999" help:"decay of Adam's mean gradient"`
	AdamBeta2         float64 `json:"adam_beta2" range:"0 0.999999" help:"decay of Adam's mean squared gradient"`
	AdamEpsilon       float64 `json:"adam_epsilon" range:"1e-12 1" help:"added to Adam's divisor"`
	WeightDecay       float64 `json:"weight_decay" range:"0 1" help:"decoupled weight decay, as in AdamW"`
	MaxGradNorm       float64 `json:"max_grad_norm" range:"0 1e6" help:"cap on the gradient's length; 0 for none"`

	Device  string `json:"device" help:"where updates are computed: cpu, cuda or cuda:N"`
	Threads int    `json:"threads" range:"1 64" help:"libtorch threads that share each minibatch; unlike --workers, this changes the last bits of results"`

	EvalEvery       int64 `json:"eval_every" range:"1 1e15" help:"steps between validations"`
	EvalEpisodes    int   `json:"eval_episodes" range:"1 1e7" help:"validation deals played each time"`
	LogEvery        int64 `json:"log_every" range:"1 1e15" help:"steps over which each logged metric is averaged"`
	CheckpointEvery int64 `json:"checkpoint_every" range:"1 1e15" help:"steps between checkpoints"`
}

// defaultHidden is the shape of a network that Config does not give one.
var defaultHidden = []int{64, 32}

func defaultConfig() Config {
	return Config{
		LearningRate: 3e-3, Warmup: 0.01, AdamBeta1: 0.9, AdamBeta2: 0.999, AdamEpsilon: 1e-8, MaxGradNorm: 1,
		Device: "cpu", Threads: 2,
		EvalEvery: 500_000, EvalEpisodes: 500, LogEvery: 100_000, CheckpointEvery: 2_000_000,
	}
}

// Duration is a time.Duration that JSON holds as text, such as "2m0s".
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what time.ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// Options say where and how a run happens. They do not change its result.
type Options struct {
	// Out is the run's folder. If it holds a run already, Resume continues that
	// one, Force replaces it, and otherwise it is an error.
	Out           string
	Resume, Force bool
	// Workers is the number of cores to use; 0 means all.
	Workers int
	// Version is the program's, for the record.
	Version string
	// Progress, if set, is called after every batch.
	Progress func(Status)
	// Note, if set, gets remarks for the user.
	Note func(string)
}

// Status says how far a run has come, over all its sittings.
type Status struct {
	// Steps counts the actions played by PPO, or the rows read by behaviour cloning.
	Steps   int64   `json:"steps"`
	Batches int64   `json:"batches"`
	Seconds float64 `json:"seconds"`
	// Done is the share of the schedule that has passed, from 0 to 1.
	Done float64 `json:"done"`
	// Last and Best are validations of the run's latest and best policies.
	Last Validation `json:"last"`
	Best Validation `json:"best"`
}

// Validation is how a policy's best actions fared on validation deals.
type Validation struct {
	// Step is how long the policy had trained.
	Step     int64      `json:"step"`
	Episodes int        `json:"episodes"`
	Wins     int        `json:"wins"`
	WinRate  float64    `json:"win_rate"`
	CI95     [2]float64 `json:"ci95"`
}
