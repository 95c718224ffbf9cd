package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/patience-rl/patience/internal/must"
)

// sampleAgent is an exec: agent written from docs/protocol.md alone. It takes the
// first legal action. Its argument names a way to go wrong, after 100 good answers if it is "tires".
func sampleAgent() {
	fault, in := os.Args[1], bufio.NewReader(os.Stdin)
	if fault == "sleeps" {
		time.Sleep(time.Hour)
	}
	var game struct {
		Shape   []int `json:"observation_shape"`
		Actions int
	}
	must.Get(0, json.Unmarshal(must.Get(in.ReadBytes('\n')), &game))
	if fault == "rows" {
		var first struct{ Slots []int }
		must.Get(0, json.Unmarshal(must.Get(in.ReadBytes('\n')), &first))
		must.Get(in.Discard(len(first.Slots) * (game.Shape[0] + game.Actions)))
		fmt.Println(`{"observation": "moves"}`)
		must.Get(0, json.Unmarshal(must.Get(in.ReadBytes('\n')), &game))
	}
	cells := 1
	for _, length := range game.Shape {
		cells *= length
	}
	fmt.Fprintln(os.Stderr, "loaded \x1b[31m"+fault)
	steps := map[int]int{}
	for answers := 0; ; answers++ {
		var request struct {
			Slots  []int
			Starts []bool
		}
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		must.Get(0, json.Unmarshal(line, &request))
		rows := make([]byte, len(request.Slots)*(cells+game.Actions))
		must.Get(io.ReadFull(in, rows))
		var actions []any
		var values [][]int
		for row, slot := range request.Slots {
			mask := rows[len(request.Slots)*cells+row*game.Actions:][:game.Actions]
			if request.Starts[row] {
				steps[slot] = 0
			}
			// Its value for every action is its count of the game's steps.
			actions, values = append(actions, bytes.IndexByte(mask, 1)), append(values, nil)
			if fault == "last" {
				actions[row] = bytes.LastIndexByte(mask, 1)
			}
			for range bytes.Count(mask, []byte{1}) {
				values[row] = append(values[row], steps[slot])
			}
			steps[slot]++
		}
		if fault != "tires" || answers == 100 {
			actions = goWrong(fault, actions)
		}
		answer := map[string]any{"actions": actions, "values": values}
		if fault == "versioned" || fault == "tires" {
			answer["version"] = "7"
		}
		must.Get(0, json.NewEncoder(os.Stdout).Encode(answer))
	}
}

func goWrong(fault string, actions []any) []any {
	switch fault {
	case "exits", "tires":
		os.Exit(3)
	case "hangs":
		child := exec.Command("agent", "sleeps")
		must.Get(0, child.Start())
		must.Get(0, os.WriteFile("pids", fmt.Append(nil, os.Getpid(), child.Process.Pid), 0o666))
		time.Sleep(time.Hour)
	case "chats":
		fmt.Println("Hello there")
	case "cheats":
		actions[0] = 65536
	case "shrugs":
		actions[0] = nil
	case "miscounts":
		return actions[1:]
	}
	return actions
}
