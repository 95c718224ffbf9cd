# The commands behind every figure in the manual. They need `pip install "./python[sb3]"`.
.PHONY: speeds win-rates

speeds: build ## Measure every speed in docs/performance.md, on this machine
	for game in klondike metro klondike-draw3; do bin/patience bench --game $$game || exit; done
	python python/examples/vector_speed.py patience/Klondike-v2 patience/Metro-v2 patience/KlondikeDraw3-v2
	python python/examples/vector_speed.py patience/Klondike-v2 patience/Metro-v2 patience/KlondikeDraw3-v2 --games 16384 --workers 0
	python python/examples/afterstate_speed.py klondike metro klondike-draw3
	for game in klondike metro klondike-draw3; do \
		bin/patience eval --game $$game --workers 1 --episodes 5000 --agent heuristic --agent policy --agent value >/dev/null || exit; \
		bin/patience eval --game $$game --workers 1 --episodes 60 --agent search:effort=quick --agent search >/dev/null || exit; \
	done

# Each part takes one core, so `make -j -O win-rates` uses more.
RATE_PARTS := $(addprefix rates-,ladder search solver advice td stock examples curriculum)
.PHONY: $(RATE_PARTS)
$(RATE_PARTS): build
$(RATE_PARTS): export GOMAXPROCS = 1
$(RATE_PARTS): export OMP_NUM_THREADS = 1

win-rates: $(RATE_PARTS) ## Measure every win rate in docs/results.md, in about three CPU-hours; an interrupted call resumes

RATES := out/win-rates
# $(call rate,NAME,GAME,DEALS,AGENTS,FLAGS)
rate = bin/patience eval --game $2 --episodes $3 $(addprefix --agent ,$4) $5 --out $(RATES)/$1 --resume

rates-ladder:
	$(call rate,one-pass,klondike,100000,random heuristic policy)
	$(call rate,one-pass-lookahead,klondike,10000,lookahead)
	$(call rate,one-pass-value,klondike,200000,value)
	$(call rate,metro,metro,100000,random advice heuristic policy:inputs=relative policy)
	$(call rate,metro-value,metro,200000,value)
	$(call rate,optional,metro:play=optional,100000,random heuristic policy)
	$(call rate,optional-value,metro:play=optional,200000,value)
	$(call rate,draw3,klondike-draw3,100000,random heuristic policy:inputs=relative policy)
	$(call rate,draw3-lookahead,klondike-draw3,10000,lookahead)
	$(call rate,draw3-value,klondike-draw3,200000,value)
	$(call rate,draw1,klondike-draw1,20000,random heuristic lookahead policy value)
	$(call rate,vegas1,vegas-draw1,500000,heuristic value)
	$(call rate,vegas3,vegas-draw3,100000,heuristic value)

rates-search:
	$(call rate,one-pass-quick,klondike,200000,search:effort=quick)
	$(call rate,one-pass-search,klondike,10000,search value,--luck)
	$(call rate,metro-quick,metro,20000,search:effort=quick)
	$(call rate,metro-search,metro,1000,search value,--luck)
	$(call rate,optional-quick,metro:play=optional,20000,search:effort=quick)
	$(call rate,optional-search,metro:play=optional,500,search value,--luck)
	$(call rate,draw3-quick,klondike-draw3,20000,search:effort=quick)
	$(call rate,draw3-search,klondike-draw3,500,search value,--luck)
	$(call rate,draw1-search,klondike-draw1,300,search value,--luck)
	$(call rate,vegas1-quick,vegas-draw1,50000,search:effort=quick)
	$(call rate,vegas3-quick,vegas-draw3,20000,search:effort=quick)

rates-solver:
	for game in klondike metro metro:play=optional klondike-draw3 klondike-draw1; do \
		bin/patience solve --game $$game --episodes 10000 --out $(RATES)/solved-$$game.jsonl --resume || exit; \
	done

rates-advice:
	for run in klondike,2000 metro,500 klondike-draw3,300 vegas-draw1,2000 vegas-draw3,1000; do \
		PATH="$$PWD/bin:$$PATH" scripts/calibration.sh $${run%,*} $${run#*,} $(RATES)/advice-$${run%,*} || exit; \
	done

rates-td:
	for run in klondike,1500k metro,2500k metro:play=optional,6M; do \
		for seed in 1 2 3; do \
			bin/patience train td --game $${run%,*} --steps $${run#*,} --threads 1 --seed $$seed --out $(RATES)/td-$$run/$$seed --resume || exit; \
		done; \
		bin/patience compare $(RATES)/td-$$run --episodes 40000 || exit; \
	done
	bin/patience train td --game klondike-draw3 --steps 3800k --threads 1 --out $(RATES)/td --resume
	$(call rate,td-played,klondike-draw3,20000,$(RATES)/td/policy.safetensors)

rates-stock:
	python python/examples/stock_learner.py patience/Klondike-v2 --seeds 3 --reward cards
	python python/examples/stock_learner.py patience/Metro-v2 --seeds 3
	python python/examples/stock_learner.py patience/Metro-v2 --seeds 3 --no-mask
	python python/examples/stock_learner.py patience/KlondikeDraw3-v2 --seeds 3

rates-examples:
	for game in klondike metro klondike-draw3; do python python/examples/afterstate_td.py --game $$game --seconds 60 || exit; done
	for game in klondike metro; do \
		$(TORCH_ENV) go run -tags torch ./examples/td -game $$game -threads 1 -episodes 10000 -out $(RATES)/cardnet-$$game -resume || exit; \
	done
	$(TORCH_ENV) go run -tags torch ./examples/ppo -threads 1 -episodes 10000 -out $(RATES)/movenet -resume
	python python/examples/rollout_planner.py

rates-curriculum:
	mkdir -p $(RATES)
	bin/patience positions --game klondike --agent heuristic --episodes 100000 --won --after 20 >$(RATES)/late.txt
	for seed in 1 2 3; do \
		set -- bin/patience train ppo --game klondike --steps 14M --threads 1 --seed $$seed --resume; \
		"$$@" --out $(RATES)/curriculum/plain-$$seed || exit; \
		"$$@" --out $(RATES)/curriculum/late-$$seed --positions $(RATES)/late.txt --fresh 0.5 --final-fresh 1 || exit; \
	done
	bin/patience compare $(RATES)/curriculum --episodes 20000
