package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/env"
)

func specCommand() *cli.Command {
	return &cli.Command{
		Name: "spec", Usage: "describe a game's observation and actions",
		Description: example("patience spec --game metro --json"),
		Flags:       []cli.Flag{gameFlag(), jsonFlag()},
		Action:      describeSpec,
	}
}

func describeSpec(c *cli.Context) error {
	game, err := readGame(c)
	if err != nil {
		return err
	}
	type inputSet struct {
		Name string `json:"name"`
		Size int    `json:"size"`
	}
	described := struct {
		env.Spec
		Inputs []inputSet `json:"inputs"`
	}{Spec: game.Spec()}
	for _, set := range env.FeatureSets(game) {
		described.Inputs = append(described.Inputs, inputSet{set.Name, set.Size})
	}
	if c.Bool("json") {
		return printJSON(c, described)
	}
	printf(c, "%s\n\nObservation: uint8, shape %v (%s)", described.ID, described.ObservationShape, described.Encoding)
	fields := table{{"CELLS", "FIELD", "MAX", "MEANING"}}
	for _, field := range described.Fields {
		fields.add(span(field.Offset, field.Offset+field.Length-1), field.Name, field.Max, field.Meaning)
	}
	fields.print(c)
	printf(c, "\nActions: %d (%s)", described.Actions, described.ActionSet)
	actions := table{{"NUMBERS", "MEANING"}}
	for _, each := range described.ActionRanges {
		actions.add(span(int(each.First), int(each.Last)), each.Meaning)
	}
	actions.print(c)
	printf(c, "\nInput sets for a policy:")
	for _, set := range described.Inputs {
		printf(c, "%s (%d inputs)", set.Name, set.Size)
	}
	return nil
}

func span(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}
