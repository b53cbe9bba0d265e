PYTHON ?= python3
# For the peers that cannot be installed on the newest Python.
OLDER_PYTHON ?= python3.13
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
PEERS := $(patsubst benchmarks/speed/peers/%.txt,.venv-peers/%/.ready,$(wildcard benchmarks/speed/peers/*.txt))

# Two workers with one thread each. A notebook's cells must stay with one worker.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadscope
# Notebooks find the `python3` kernel and the `symlib` command on the path.
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: book test notebooks lint site-test install-test refresh speed peers pins
.NOTPARALLEL:

book: notebooks  ## Check every notebook, then build the site in _build/html
	rm -rf _build
	$(BIN)/jupyter-book build --warningiserror --keep-going --quiet .

test: notebooks  ## Run the tests, and every notebook against its stored outputs
	$(PYTEST) -m "not site"

notebooks: $(READY)  # each in a folder of its own, as a reader who downloads one has it
	rm -rf _build/alone
	for path in notebooks/*.ipynb; do \
		folder=_build/alone/$$(basename $$path .ipynb); mkdir -p $$folder; cp $$path $$folder; done
	$(PYTEST) --nbval --nbval-current-env _build/alone/*/*.ipynb

site-test: book  ## Try the built site in Chromium
	$(PYTEST) --dist load -m site tests/book

install-test: $(READY)  ## Install from a wheel (lowest versions) and from git (newest), and use both
	bash .ci/check-install $(abspath $(BIN))/python

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

refresh: $(READY)  ## Store new outputs in the notebooks (ONLY=name for one)
	TQDM_DISABLE=1 $(BIN)/jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False --CoalesceStreamsPreprocessor.enabled=True \
		notebooks/$(or $(ONLY),*).ipynb

speed: $(READY) peers  ## Time symlib beside its peers (REAL=folder of real sets, ONLY="parts")
	$(BIN)/python -m benchmarks.speed $(if $(REAL),--real $(REAL)) $(if $(ONLY),--only $(ONLY))

peers: $(PEERS)

pins:  ## Regenerate requirements.txt (needs uv)
	uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.15 \
		--upgrade --no-annotate --custom-compile-command "make pins" -o requirements.txt

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

$(patsubst %,.venv-peers/%/.ready,common fcmeans kdbcv pycvi): override PYTHON = $(OLDER_PYTHON)
.venv-peers/%/.ready: benchmarks/speed/peers/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r $<
	touch $@
