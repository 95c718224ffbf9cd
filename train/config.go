package train

import (
	"time"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// Settings is a pointer to a Config, or to a struct that embeds one.
type Settings interface{ common() *Config }

// Config holds the settings that all algorithms have. Start from DefaultPPO or DefaultBC.
type Config struct {
	// Model is what PPO or BC trains. If it is nil they train the built-in
	// network, which Features and Hidden describe.
	Model Model `json:"-"`

	Steps int64    `json:"steps" range:"0 1e15" default:"5M if there is no --time; for bc, --epochs passes" help:"train for this many steps, such as 20M; schedules follow the step count"`
	Time  Duration `json:"time" range:"0s 8760h" default:"no limit" help:"stop after this long, such as 2m; without --steps, schedules follow the clock"`
	Seed  int64    `json:"seed" range:"0 1e19" help:"seed of the first weights, the choice of deals and all sampling"`

	Init     string `json:"init" help:"start from this policy file, or from the shipped one with 'policy'; it sets the inputs and the shape, unless you give inputs that extend its own, or other widths"`
	Features string `json:"features" default:"the game's first kind, which for ours is actions" help:"the network's inputs: actions (features of each legal action), relative (the observation, re-indexed around each action), tensor, or a set's name"`
	Hidden   []int  `json:"hidden" default:"those of --init, or else 64,32" help:"widths of the hidden layers, each a multiple of 16"`

	LearningRate      float64 `json:"learning_rate" range:"0 1" help:"Adam's rate at the start"`
	FinalLearningRate float64 `json:"final_learning_rate" range:"0 1" help:"its rate at the end; it moves there in a straight line"`
	Warmup            float64 `json:"warmup" range:"0 1" help:"share of the run over which the rate rises from nothing"`
	AdamBeta1         float64 `json:"adam_beta1" range:"0 0.999999" help:"decay of Adam's mean gradient"`
	AdamBeta2         float64 `json:"adam_beta2" range:"0 0.999999" help:"decay of Adam's mean squared gradient"`
	AdamEpsilon       float64 `json:"adam_epsilon" range:"1e-12 1" help:"added to Adam's divisor"`
	WeightDecay       float64 `json:"weight_decay" range:"0 1" help:"decoupled weight decay, as in AdamW"`
	MaxGradNorm       float64 `json:"max_grad_norm" range:"0 1e6" help:"cap on the gradient's length; 0 for none"`

	Device  string `json:"device" default:"cpu, or the one that your own model names" help:"where updates are computed: cpu, cuda or cuda:N"`
	Threads int    `json:"threads" range:"1 64" help:"libtorch threads that share each minibatch; unlike --workers, this changes the last bits of results"`

	EvalEvery       int64 `json:"eval_every" range:"1 1e15" help:"steps between validations; a few more come early in the run"`
	EvalEpisodes    int   `json:"eval_episodes" range:"1 1e7" help:"validation deals played each time"`
	LogEvery        int64 `json:"log_every" range:"1 1e15" help:"steps over which each logged metric is averaged"`
	CheckpointEvery int64 `json:"checkpoint_every" range:"1 1e15" help:"steps between checkpoints"`

	// earlier is the run that these settings were read from, with the sources that must not have changed.
	earlier *runs.Record
}

func (c *Config) common() *Config { return c }

// DefaultConfig returns the settings that an algorithm of your own can start from.
func DefaultConfig() Config {
	return Config{
		LearningRate: 3e-3, Warmup: 0.01, AdamBeta1: 0.9, AdamBeta2: 0.999, AdamEpsilon: 1e-8, MaxGradNorm: 1,
		Threads: 2, EvalEvery: 1_000_000, EvalEpisodes: 500, LogEvery: 100_000, CheckpointEvery: 2_000_000,
	}
}

// inheritShape takes the inputs and layers of a network that training goes on from, unless c names others.
func (c *Config) inheritShape(features string, hidden []int) {
	if c.Features == "" || c.Features == (env.FeatureSet{Name: features}).Kind() {
		c.Features = features
	}
	if c.Hidden == nil {
		c.Hidden = hidden
	}
}

// PPOConfig holds the settings of PPO.
type PPOConfig struct {
	Config
	Curriculum

	Games       int `json:"games" range:"1 16384" help:"games played for each batch"`
	Replays     int `json:"replays" range:"0 256" default:"1 with the value baseline, else 4" help:"times that each deal is played"`
	Minibatches int `json:"minibatches" range:"1 4096" help:"updates in each pass over a batch"`
	Epochs      int `json:"epochs" range:"1 100" help:"passes over each batch"`

	Baseline    string  `json:"baseline" choices:"value group both" help:"what a return is compared with: value (the value head, with GAE), group (the deal's other replays) or both"`
	GroupShare  float64 `json:"group_share" range:"0 1" help:"with both baselines, the group's share of each advantage"`
	Gamma       float64 `json:"gamma" range:"0 1" help:"discount from one decision to the next, for GAE"`
	Lambda      float64 `json:"gae_lambda" range:"0 1" help:"GAE's lambda"`
	Consolation float64 `json:"consolation" range:"0 1" help:"a lost game earns this times its progress"`

	Clip         float64 `json:"clip" range:"0.001 10" help:"how far from 1 a ratio of probabilities is still rewarded"`
	ValueWeight  float64 `json:"value_weight" range:"0 1000" help:"weight of the value loss"`
	Entropy      float64 `json:"entropy" range:"0 10" help:"weight of the entropy bonus at the start"`
	FinalEntropy float64 `json:"final_entropy" range:"0 10" help:"its weight at the end"`
}

// DefaultPPO returns settings that learn both games quickly.
func DefaultPPO() PPOConfig {
	return PPOConfig{
		Config: DefaultConfig(),
		Games:  128, Minibatches: 4, Epochs: 1,
		Baseline: "value", GroupShare: 0.25, Gamma: 1, Lambda: 0.88, Consolation: 0.2,
		Clip: 0.2, ValueWeight: 4, Entropy: 0.03, FinalEntropy: 0,
	}
}

// defaultSteps is the length of a run that is given neither steps nor a time.
const defaultSteps = 5_000_000

// maxBatchSteps bounds the memory of a batch, which holds about 1 KB a step.
const maxBatchSteps = 1 << 22

// complete spells out the settings that depend on others, and checks them against the game.
func (c *PPOConfig) complete(game env.Game) error {
	switch byValue := c.Baseline == "value"; {
	case c.Replays == 0 && byValue:
		c.Replays = 1
	case c.Replays == 0:
		c.Replays = 4
	case c.Replays == 1 && !byValue:
		return usage.Errorf("`baseline` %s compares replays of a deal, so it needs `replays` 2 or more", c.Baseline)
	}
	if err := settings.Check(c); err != nil {
		return err
	}
	if limited, ok := game.(env.StepLimited); ok && max(c.Games, c.Replays)*limited.StepLimit() > maxBatchSteps {
		return usage.Errorf("%d games of up to %d steps would not fit in memory, as a batch holds %d steps; lower `games`, or the game's max-steps",
			max(c.Games, c.Replays), limited.StepLimit(), maxBatchSteps)
	}
	return nil
}

// BCConfig holds the settings of behaviour cloning.
type BCConfig struct {
	Config

	Data string `json:"data" help:"the dataset's folder"`
	// MoreData holds the folders of further datasets, whose games are mixed evenly with those of Data.
	MoreData []string `json:"more_data,omitempty"`

	Epochs    int `json:"epochs" range:"1 10000" help:"passes over the dataset, unless --steps or --time is given"`
	Games     int `json:"games" range:"1 16384" help:"games that are read and shuffled together as a batch"`
	Minibatch int `json:"minibatch" range:"1 1e6" help:"decisions in each update"`

	Target      string  `json:"target" choices:"auto actions values" help:"what to learn: actions, values (only the steps that have action values) or auto (values where a step has them, else its action)"`
	Temperature float64 `json:"temperature" range:"1e-6 100" help:"action values are learnt as the softmax of the values divided by this"`
	ValueWeight float64 `json:"value_weight" range:"0 1000" help:"weight of the value loss"`
}

// DefaultBC returns settings that clone the built-in agents well.
func DefaultBC() BCConfig {
	config := BCConfig{Config: DefaultConfig(), Epochs: 2, Games: 256, Minibatch: 256, Target: "auto", Temperature: 0.02, ValueWeight: 1}
	config.LogEvery = 50_000
	return config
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
	// one, Force replaces it once the new one ends, and otherwise it is an error.
	Out           string
	Resume, Force bool
	// Workers is the number of cores to use; 0 means all.
	Workers int
	// Bar shows the run's progress on standard error.
	Bar bool
	// Progress, if set, is called after every batch.
	Progress func(Status)
	// Note, if set, gets remarks for the user.
	Note func(string)
}

// Status says how far a run has come, however often it was resumed.
type Status struct {
	// Steps counts the actions played by PPO, or the rows read by behaviour cloning.
	Steps   int64   `json:"steps"`
	Batches int64   `json:"batches"`
	Seconds float64 `json:"seconds"`
	// Done is the share of the schedule that has passed, from 0 to 1.
	Done float64 `json:"done"`
	// Last and Best are validations of the run's latest and best policies. The
	// best is the latest, unless an earlier one was significantly better.
	Last Validation `json:"last"`
	Best Validation `json:"best"`
}

// Validation is how a policy's best actions fared on validation deals.
type Validation struct {
	// Step is how long the policy had trained.
	Step int64 `json:"step"`
	eval.Figures
}
