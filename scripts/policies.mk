# How each shipped policy is trained. One libtorch thread each suits `make -j policies`.
POLICY_klondike-draw3 := --game klondike-draw3 --steps 100M --hidden 256,64 --games 512 --learning-rate 0.0015 \
	--eval-every 5M --eval-episodes 4000
POLICY_klondike-draw1 := --game klondike-draw1 --steps 30M --hidden 128,64 --games 256 --learning-rate 0.002 \
	--eval-every 10M --eval-episodes 4000
POLICY_klondike := --game klondike --steps 40M --hidden 128,64 --games 512 --learning-rate 0.002 \
	--eval-every 10M --eval-episodes 10000
POLICY_METRO := --hidden 128,64 --learning-rate 0.002 --gae-lambda 0.7 --value-weight 16 --eval-every 20M --eval-episodes 20000
POLICY_metro := --game metro --steps 150M --games 1024 $(POLICY_METRO)
POLICY_metro-optional := --game metro:play=optional --steps 60M --games 512 $(POLICY_METRO)

POLICIES ?= klondike klondike-draw1 klondike-draw3 metro metro-optional

.PHONY: policies
policies: $(POLICIES:%=policy-%) ## Train the shipped POLICIES again, in out/policies; an interrupted call resumes
	$(MAKE) build

policy-%: build
	bin/patience train ppo $(POLICY_$*) --entropy 0.02 --threads 1 --out out/policies/$* --resume
	cp out/policies/$*/policy.safetensors agents/policy/shipped/$*.safetensors
