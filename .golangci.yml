version: "2"

run:
  build-tags: [torch]

linters:
  default: standard
  enable: [depguard]
  settings:
    # Imports run one way: env <- agents <- datasets <- train <- cmd. Tests may look up the chain.
    depguard:
      rules:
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
        gotch:
          files: ["$all", "!${base-path}/train/torch/**"]
          deny:
            - { pkg: github.com/sugarme/gotch, desc: only train/torch may need libtorch }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
