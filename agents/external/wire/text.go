package wire

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/text"
)

// Text is the observation of an agent that reads texts and writes replies.
const Text = "text"

// TextVersion is the version of such an agent that has one of its own: its games depend on the texts too.
func TextVersion(version string) string {
	if version == "" {
		return ""
	}
	return text.Version + " " + version
}

// textAgent asks for replies to texts.
type textAgent struct {
	texts    *text.Texts
	exchange Exchange
	// dialogues goes by slot.
	dialogues map[int]text.Dialogue
}

// NewTextAgent returns an agent that plays by text, in so many games side by side.
func NewTextAgent(game env.Game, batchSize int, exchange Exchange) (agents.BatchAgent, error) {
	texts, err := text.New(game)
	a := &textAgent{texts, exchange, map[int]text.Dialogue{}}
	return agents.BatchFunc(batchSize, a.act), err
}

// act first takes any steps that offer no choice, while the other games
// wait, so that every request is as full as can be.
func (a *textAgent) act(questions []agents.Question) error {
	allHaveChoices := true
	for _, q := range questions {
		if q.Start {
			delete(a.dialogues, q.Slot)
		}
		q.Action, q.Wait = q.Legal[0], len(q.Legal) > 1
		allHaveChoices = allHaveChoices && q.Wait
	}
	if !allHaveChoices {
		return nil
	}
	replies, err := a.ask(questions)
	for row, reply := range replies {
		a.hear(questions[row], reply)
	}
	return err
}

func (a *textAgent) ask(questions []agents.Question) (replies []*string, err error) {
	var request struct {
		Slots  []int    `json:"slots"`
		Starts []bool   `json:"starts"`
		Texts  []string `json:"texts"`
	}
	for _, q := range questions {
		dialogue := a.dialogues[q.Slot]
		request.Slots = append(request.Slots, q.Slot)
		request.Starts = append(request.Starts, !dialogue.HasReplied)
		request.Texts = append(request.Texts, a.texts.Turn(dialogue, q.View, env.Playing))
	}
	line, _ := json.Marshal(request) // strings and whole numbers always encode
	if line, err = a.exchange(questions[0].Context(), append(line, '\n')); err != nil {
		return nil, err
	}
	var answer struct{ Replies []*string }
	if json.Unmarshal(line, &answer) != nil || len(answer.Replies) != len(questions) {
		return nil, fmt.Errorf(`it printed %.200q, want a line of JSON such as {"replies": ["draw"]}, with a reply to each of %d texts`, line, len(questions))
	}
	return answer.Replies, nil
}

// noAction agrees with no other agent's choice.
const noAction = math.MaxUint16

// hear takes nil for a reply that was cut off.
func (a *textAgent) hear(q agents.Question, reply *string) {
	dialogue := a.dialogues[q.Slot]
	isLegal := false
	if reply == nil {
		dialogue.CutOff()
	} else {
		q.Action, isLegal = a.texts.Hear(&dialogue, *reply, q.Legal)
	}
	q.BadReply, q.Wait, q.CutOff = !isLegal, !isLegal, reply == nil
	if dialogue.IsLost() {
		q.Action, q.GiveUp, q.Wait = noAction, true, false
		dialogue = text.Dialogue{HasReplied: true} // it goes on if it is following another's game
	}
	a.dialogues[q.Slot] = dialogue
}
