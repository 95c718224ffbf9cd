.PHONY: wheel test-python lint-python

# python/environments lists the packages of each environment.
PYTHON_FULL = $$(scripts/python-env.sh full)/bin/python

wheel: ## Build the Python wheel in dist/
	scripts/python-env.sh full >/dev/null
	rm -f dist/patience_rl-*.whl
	"$(PYTHON_FULL)" -m pip wheel -q --no-index --no-deps --no-build-isolation -w dist ./python

test-python: wheel build ## Install the wheel outside the checkout, and test it with the newest and the oldest libraries
	scripts/python-test.sh full
	scripts/python-test.sh minimal -m 'not extras'

lint-python: ## Run ruff and mypy
	scripts/python-env.sh full >/dev/null
	"$(PYTHON_FULL)" -m ruff check --no-cache python
	"$(PYTHON_FULL)" -m ruff format --no-cache --check python
	python="$(PYTHON_FULL)" && cd python && "$$python" -m mypy
