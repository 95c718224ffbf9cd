# The commands behind every figure in the manual.
.PHONY: speeds win-rates

speeds: build ## Measure every speed in docs/performance.md, on this machine
	for observation in cells planes moves; do \
		for game in klondike-draw3 metro; do bin/patience bench --game $$game:observation=$$observation --workload vector || exit; done; \
	done
	bin/patience bench
	python python/examples/vector_speed.py
	python python/examples/vector_speed.py --games 16384 --workers 0
	python python/examples/afterstate_speed.py
	for game in klondike metro klondike-draw3; do \
		bin/patience eval --game $$game --workers 1 --episodes 5000 --agent heuristic --agent policy --agent value >/dev/null || exit; \
		bin/patience eval --game $$game --workers 1 --episodes 60 --agent search:effort=quick --agent search >/dev/null || exit; \
	done

RATES := out/win-rates
# $(call rate,NAME,GAME,DEALS,AGENTS,FLAGS)
rate = bin/patience eval --game $2 --episodes $3 $(addprefix --agent ,$4) $5 --out $(RATES)/$1 --resume

win-rates: build ## Measure every win rate in docs/results.md, which takes hours; an interrupted call resumes
	$(call rate,one-pass,klondike,100000,random heuristic policy)
	$(call rate,one-pass-lookahead,klondike,10000,lookahead)
	$(call rate,one-pass-value,klondike,200000,value search:effort=quick)
	$(call rate,one-pass-search,klondike,10000,search value)
	$(call rate,metro,metro,100000,random advice heuristic policy:inputs=relative policy)
	$(call rate,metro-value,metro,200000,value)
	$(call rate,metro-quick,metro,20000,search:effort=quick value,--luck)
	$(call rate,metro-search,metro,1000,search value,--luck)
	$(call rate,optional,metro:play=optional,100000,random heuristic policy)
	$(call rate,optional-value,metro:play=optional,200000,value)
	$(call rate,optional-quick,metro:play=optional,20000,search:effort=quick)
	$(call rate,draw3,klondike-draw3,100000,random heuristic policy:inputs=relative policy)
	$(call rate,draw3-lookahead,klondike-draw3,10000,lookahead)
	$(call rate,draw3-value,klondike-draw3,200000,value)
	$(call rate,draw3-quick,klondike-draw3,20000,search:effort=quick)
	$(call rate,draw3-search,klondike-draw3,500,search value,--luck)
	$(call rate,draw1,klondike-draw1,100000,random heuristic policy)
	$(call rate,draw1-lookahead,klondike-draw1,10000,lookahead)
	$(call rate,draw1-value,klondike-draw1,20000,value)
	$(call rate,vegas1,vegas-draw1,500000,heuristic value)
	$(call rate,vegas1-quick,vegas-draw1,50000,search:effort=quick)
	$(call rate,vegas3,vegas-draw3,100000,heuristic value)
	$(call rate,vegas3-quick,vegas-draw3,20000,search:effort=quick)
	for game in klondike-draw3 klondike-draw1 klondike metro metro:play=optional; do \
		bin/patience solve --game $$game --episodes 10000 --out $(RATES)/solved-$$game.jsonl --resume || exit; \
	done
	for run in klondike,2000 metro,500 klondike-draw3,500 vegas-draw1,2000 vegas-draw3,2000; do \
		PATH="$$PWD/bin:$$PATH" scripts/calibration.sh $${run%,*} $${run#*,} $(RATES)/advice-$${run%,*} || exit; \
	done
	for run in klondike,1500k metro,2500k metro:play=optional,3M; do \
		for seed in 1 2 3; do \
			bin/patience train td --game $${run%,*} --steps $${run#*,} --threads 1 --seed $$seed --out $(RATES)/td-$$run/$$seed --resume || exit; \
		done; \
		bin/patience compare $(RATES)/td-$$run --episodes 40000 || exit; \
	done
	bin/patience train td --game klondike-draw3 --steps 3M --threads 1 --out $(RATES)/td --resume
	$(call rate,td-played,klondike-draw3,20000,$(RATES)/td/policy.safetensors)
	for flags in 'klondike --seconds 60' 'metro --episodes 20000' 'klondike-draw3 --seconds 60'; do \
		OMP_NUM_THREADS=1 python python/examples/afterstate_td.py --game $$flags || exit; \
	done
	for game in klondike metro; do \
		$(TORCH_ENV) go run -tags torch ./examples/td -game $$game -threads 1 -episodes 10000 -out $(RATES)/cardnet-$$game -resume || exit; \
	done
	python python/examples/rollout_planner.py
	for id in patience/KlondikeDraw3-v2 patience/Metro-v2; do \
		for flags in '' --no-mask; do python python/examples/stock_learner.py $$id --seeds 3 $$flags || exit; done; \
	done
	for seed in 1 2 3; do \
		$(TORCH_ENV) go run -tags torch ./examples/ppo -seed $$seed -threads 1 -episodes 4000 -out $(RATES)/movenet-$$seed -resume || exit; \
	done
	bin/patience positions --game klondike --agent heuristic --episodes 100000 --won --after 20 >$(RATES)/late.txt
	for seed in 1 2 3; do \
		set -- bin/patience train ppo --game klondike --steps 14M --threads 1 --seed $$seed --resume; \
		"$$@" --out $(RATES)/curriculum/plain-$$seed || exit; \
		"$$@" --out $(RATES)/curriculum/late-$$seed --positions $(RATES)/late.txt --fresh 0.5 --final-fresh 1 || exit; \
	done
	bin/patience compare $(RATES)/curriculum --episodes 20000
