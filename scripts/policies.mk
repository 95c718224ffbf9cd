# How each shipped policy is trained. One libtorch thread each suits `make -j policies`.
SHIPPED := agents/policy/shipped

# Version 1. These files never change, so `make policies` leaves them out.
FIRST_KLONDIKE := --features klondike-actions-v1 --entropy 0.02
FIRST_METRO := --hidden 128,64 --learning-rate 0.002 --entropy 0.02 --gae-lambda 0.7 --value-weight 16 --eval-every 20M --eval-episodes 20000
POLICY_klondike-draw3 := --game klondike-draw3 $(FIRST_KLONDIKE) --steps 100M --hidden 256,64 --games 512 --learning-rate 0.0015 \
	--eval-every 5M --eval-episodes 4000
POLICY_klondike-draw1 := --game klondike-draw1 $(FIRST_KLONDIKE) --steps 30M --hidden 128,64 --games 256 --learning-rate 0.002 \
	--eval-every 10M --eval-episodes 4000
POLICY_klondike := --game klondike $(FIRST_KLONDIKE) --steps 40M --hidden 128,64 --games 512 --learning-rate 0.002 \
	--eval-every 10M --eval-episodes 10000
POLICY_metro := --game metro --steps 150M --games 1024 $(FIRST_METRO)
POLICY_metro-optional := --game metro:play=optional --steps 60M --games 512 $(FIRST_METRO)

# Version 2 goes on from version 1. With unlimited passes, a first run widens the inputs, and is not shipped.
# A width of 240 keeps the file under 2 MB.
POLICY_klondike-draw3-deep := --game klondike-draw3 --init $(SHIPPED)/klondike-draw3.safetensors --features deep --hidden 240,64 \
	--steps 24M --games 1024 --minibatches 6 --learning-rate 0.001 --entropy 0.02 --gae-lambda 0.8 --value-weight 16 \
	--eval-every 6M --eval-episodes 2000
POLICY_klondike-draw3-v2 := --game klondike-draw3 --init out/policies/klondike-draw3-deep/policy.safetensors --seed 1 \
	--steps 60M --games 2048 --minibatches 8 --learning-rate 0.0008 --entropy 0.014 --gae-lambda 0.8 --value-weight 16 \
	--eval-every 15M --eval-episodes 4000
POLICY_klondike-draw1-deep := --game klondike-draw1 --init $(SHIPPED)/klondike-draw1.safetensors --features deep \
	--steps 8M --games 512 --minibatches 4 --learning-rate 0.001 --entropy 0.02 --gae-lambda 0.8 --value-weight 16 \
	--eval-every 4M --eval-episodes 2000
POLICY_klondike-draw1-v2 := --game klondike-draw1 --init out/policies/klondike-draw1-deep/policy.safetensors --seed 1 \
	--steps 40M --games 1024 --minibatches 6 --learning-rate 0.001 --entropy 0.015 --gae-lambda 0.8 --value-weight 16 \
	--eval-every 10M --eval-episodes 4000
# Wins are so rare in one pass that the usual consolation outweighs them.
POLICY_klondike-v2 := --game klondike --init $(SHIPPED)/klondike.safetensors --seed 1 --consolation 0.02 \
	--steps 60M --games 4096 --minibatches 8 --learning-rate 0.001 --entropy 0.005 --gae-lambda 0.8 --value-weight 32 \
	--eval-every 20M --eval-episodes 20000

# On the observation alone.
POLICY_klondike-draw3-relative := --game klondike-draw3 --features relative --hidden 96,32 \
	--steps 24M --games 512 --minibatches 4 --learning-rate 0.003 --entropy 0.04 --gae-lambda 0.85 --value-weight 16 \
	--eval-every 8M --eval-episodes 4000
POLICY_metro-relative := --game metro --features relative --hidden 64,32 \
	--steps 20M --games 512 --learning-rate 0.003 --entropy 0.02 --gae-lambda 0.7 --value-weight 16 \
	--eval-every 10M --eval-episodes 10000

# The networks of the agent value. Some go on from another's, which the rules at the end name. A first or second run is not shipped.
VALUE_klondike := --game klondike --steps 20M --learning-rate 0.003
VALUE_klondike-three-passes := --game klondike-draw3:passes=3 --steps 4M --learning-rate 0.003
VALUE_vegas-draw1 := --game vegas-draw1 --steps 14M --learning-rate 0.003
VALUE_vegas-draw3-first := --game vegas-draw3 --steps 9M --learning-rate 0.003
VALUE_vegas-draw3 := --game vegas-draw3 --steps 6M --learning-rate 0.0015 --minibatch 2048 --seed 1
VALUE_klondike-draw3 := --game klondike-draw3 --steps 28M --hidden 128,64 --minibatch 1024 --final-listing 300
VALUE_klondike-draw1 := --game klondike-draw1 --steps 2500k --minibatch 1024 --learning-rate 0.001 --listing 150
VALUE_klondike-draw3-cards := --game klondike-draw3:reward=cards --steps 1M --minibatch 1024 --learning-rate 0.001 --listing 150
VALUE_metro := --game metro --steps 10M --learning-rate 0.005
VALUE_metro-cards := --game metro:reward=cards --steps 1500k --learning-rate 0.003
VALUE_metro-optional-first := --game metro:play=optional --steps 36M --minibatch 512
VALUE_metro-optional-second := --game metro:play=optional --steps 5M --minibatch 1024 --learning-rate 0.002 --twin-weight 8
VALUE_metro-optional := --game metro:play=optional --steps 14M --minibatch 2048 --learning-rate 0.002 --twin-weight 16 --seed 1
VALUE_metro-optional-cards := --game metro:play=optional,reward=cards --steps 1500k --learning-rate 0.001

POLICIES ?= klondike-v2 klondike-draw1-v2 klondike-draw3-v2 klondike-draw3-relative metro-relative
VALUES ?= $(patsubst VALUE_%,%,$(filter-out %-first %-second,$(filter VALUE_%,$(.VARIABLES))))

.PHONY: policies
policies: $(POLICIES:%=policy-%) $(VALUES:%=value-%) ## Train the shipped POLICIES and VALUES again, in out; an interrupted call resumes
	$(MAKE) build

policy-%: train-%
	cp out/policies/$*/policy.safetensors $(SHIPPED)/$*.safetensors

train-klondike-draw3-v2: train-klondike-draw3-deep
train-klondike-draw1-v2: train-klondike-draw1-deep
train-%: build
	bin/patience train ppo $(POLICY_$*) --threads 1 --out out/policies/$* --resume

value-%: td-%
	cp out/values/$*/policy.safetensors agents/value/shipped/$*.safetensors

td-klondike-three-passes: td-klondike
td-klondike-draw1 td-klondike-draw3-cards: td-klondike-draw3
td-vegas-draw3: td-vegas-draw3-first
td-metro-cards: td-metro
td-metro-optional-second td-metro-optional-cards: td-metro-optional-first
td-metro-optional: td-metro-optional-second
td-%: build
	bin/patience train td $(VALUE_$*) $(patsubst td-%,--init out/values/%/policy.safetensors,$(filter td-%,$^)) \
		--threads 1 --out out/values/$* --resume
