version: "2"

run:
  build-tags: [torch]

linters:
  default: standard
  enable: [depguard]
  settings:
    # Imports run one way: internal <- env <- agents <- datasets <- train <- cmd. Tests may look up the chain.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [github.com/patience-rl/patience/internal]
          deny:
            - { pkg: github.com/patience-rl/patience, desc: internal imports no layer above it }
        env:
          files: ["${base-path}/env/**", "!$test"]
          deny:
            - { pkg: github.com/patience-rl/patience/agents, desc: env imports no layer above it }
            - { pkg: github.com/patience-rl/patience/datasets, desc: env imports no layer above it }
            - { pkg: github.com/patience-rl/patience/train, desc: env imports no layer above it }
        agents:
          files: ["${base-path}/agents/**", "!$test"]
          deny:
            - { pkg: github.com/patience-rl/patience/datasets, desc: agents import no layer above them }
            - { pkg: github.com/patience-rl/patience/train, desc: agents import no layer above them }
        datasets:
          files: ["${base-path}/datasets/**", "!$test"]
          deny:
            - { pkg: github.com/patience-rl/patience/train, desc: datasets import no layer above them }
        cmd:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - { pkg: github.com/patience-rl/patience/cmd, desc: nothing imports the commands }
            - { pkg: github.com/urfave/cli, desc: flags belong in cmd }
        games:
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/patience-rl/patience/env/klondike, desc: the commands ask any game through env's interfaces }
            - { pkg: github.com/patience-rl/patience/env/metro, desc: the commands ask any game through env's interfaces }
        anygame:
          files: ["${base-path}/agents/value/**", "${base-path}/agents/search/**", "${base-path}/train/**", "!$test"]
          deny:
            - { pkg: github.com/patience-rl/patience/env/klondike, desc: the learners and the search know no game }
            - { pkg: github.com/patience-rl/patience/env/metro, desc: the learners and the search know no game }
        gotch:
          files:
            - $all
            - "!${base-path}/train/torch/**"
            - "!${base-path}/train/guard/**"
            - "!${base-path}/train/autograd/**"
            - "!${base-path}/train/internal/native/**"
            - "!${base-path}/examples/**"
          deny:
            - { pkg: github.com/sugarme/gotch, desc: the rest must build without libtorch }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
