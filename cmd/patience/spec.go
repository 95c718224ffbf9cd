package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
)

var specCommand = &cli.Command{
	Name: "spec", Usage: "describe a game's observation and actions",
	Description: example("patience spec --game metro --json"),
	Flags:       []cli.Flag{gameFlag, jsonFlag},
	Action:      steps(readGame, describeSpec),
}

func describeSpec(c *call) error {
	type inputSet struct {
		Name string `json:"name"`
		Size int    `json:"size"`
	}
	described := struct {
		env.Spec
		Inputs []inputSet `json:"inputs"`
	}{Spec: c.game.Spec()}
	for _, set := range env.FeatureSets(c.game) {
		described.Inputs = append(described.Inputs, inputSet{set.Name, set.Size})
	}
	if c.Bool("json") {
		return c.printJSON(described)
	}
	c.printf("%s\n\nObservation: uint8, shape %v (%s)", described.ID, described.ObservationShape, described.Encoding)
	fields := tables.New("CELLS", "FIELD", "MAX", "MEANING")
	for _, field := range described.Fields {
		fields.Add(span(field.Offset, field.Offset+field.Length-1), field.Name, field.Max, field.Meaning)
	}
	c.printf("%s", fields)
	c.printf("\nActions: %d (%s)", described.Actions, described.ActionSet)
	actions := tables.New("NUMBERS", "MEANING")
	for _, each := range described.ActionRanges {
		actions.Add(span(int(each.First), int(each.Last)), each.Meaning)
	}
	c.printf("%s", actions)
	if described.Rows > 0 {
		c.printf("A learner does not give these numbers. It picks one of %d rows, which hold the legal actions.", described.Rows)
	}
	c.printf("\nInput sets for a policy:")
	for _, set := range described.Inputs {
		c.printf("%s (%d inputs)", set.Name, set.Size)
	}
	return nil
}

func span(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}
