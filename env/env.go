package env

// Env plays one game at a time through Reset and Step.
type Env struct {
	spec  Spec
	state State
	view  View
	legal []Action
	step  TimeStep
}

// TimeStep is what Reset and Step return. The Env reuses its slices: they
// hold until the next call.
type TimeStep struct {
	Observation []uint8
	// Mask has 1 for the choice of each of the MaskedActions.
	Mask   []uint8
	Reward float64
	// Terminated means that the game was won or lost, and Truncated that the
	// step limit cut it short.
	Terminated, Truncated bool
}

// New returns an environment for game. Reset it before the first Step.
func New(game Game) *Env {
	spec := game.Spec()
	return &Env{
		spec:  spec,
		state: game.NewState(),
		view:  game.NewView(),
		step:  TimeStep{Observation: make([]uint8, spec.ObservationSize()), Mask: make([]uint8, spec.MaskSize())},
	}
}

// Reset starts an episode on deal.
func (e *Env) Reset(deal Deal) (TimeStep, error) {
	if err := Start(e.state, deal); err != nil {
		return TimeStep{}, err
	}
	return e.observe(0), nil
}

// Step takes an action, or its row if the observation has rows. An illegal one
// is an error and changes nothing.
func (e *Env) Step(action Action) (TimeStep, error) {
	reward, err := e.state.Apply(e.spec.Choose(e.legal, int(action)))
	if err != nil {
		return TimeStep{}, err
	}
	return e.observe(reward), nil
}

// Save returns the whole table, hidden cards included, for Restore.
func (e *Env) Save() ([]byte, error) { return e.state.MarshalBinary() }

// Restore continues from a table that an Env or State of the same game saved.
func (e *Env) Restore(saved []byte) (TimeStep, error) {
	if err := e.state.UnmarshalBinary(saved); err != nil {
		return TimeStep{}, err
	}
	return e.observe(0), nil
}

// View returns what the player knows, until the next Reset or Step.
func (e *Env) View() View { return e.view }

// Status says whether the episode goes on, or how it ended.
func (e *Env) Status() Status { return e.state.Status() }

func (e *Env) observe(reward float64) TimeStep {
	e.state.ViewInto(e.view)
	e.view.Encode(e.step.Observation)
	status := e.state.Status()
	e.legal = MaskedActions(e.legal[:0], e.view, status)
	e.spec.FillMask(e.step.Mask, e.legal)
	e.step.Reward, e.step.Terminated, e.step.Truncated = reward, status.Terminated(), status == Truncated
	return e.step
}
