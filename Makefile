# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
TRIPEAKS := $(BIN)/tripeaks
# The release that the benchmarks run beside.
RELEASE ?= e3ecadd
NOTEBOOKS := notebooks/solvability.ipynb notebooks/advice.ipynb
GOLF_PEER := $(if $(BLACK_HOLE_SOLVER),--black-hole-solver "$(BLACK_HOLE_SOLVER)")
PEERS := $(GOLF_PEER) $(if $(SOLITAIRE_PLAYER),--solitaire-player "$(SOLITAIRE_PLAYER)")

.PHONY: catalogue test lint bench bench-start bench-scale bench-levels bench-site notebooks notebooks-check data

catalogue: .venv/installed
	mkdir -p build
	$(TRIPEAKS) generate 1-5000 --game golf -o build/golf.parquet --force
	$(TRIPEAKS) stats build/golf.parquet

test: .venv/installed-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed build/$(RELEASE) bench-start
	$(BIN)/python benchmarks/speed.py --release build/$(RELEASE) $(PEERS)

bench-start: .venv/installed build/$(RELEASE)
	$(BIN)/python benchmarks/startup.py --release build/$(RELEASE) $(GOLF_PEER)

build/$(RELEASE):
	mkdir -p build
	git archive --prefix=$(RELEASE)/ -o $@.tar $(RELEASE) tripeaks_cli
	tar -xf $@.tar -C build

bench-scale: .venv/installed
	$(BIN)/python benchmarks/scale.py

bench-levels: .venv/installed build/$(RELEASE)
	$(BIN)/python benchmarks/levels.py --release build/$(RELEASE)
	$(BIN)/python benchmarks/audit.py

bench-site: .venv/installed
	$(BIN)/python benchmarks/website.py

notebooks: .venv/installed-dev
	$(BIN)/jupyter-execute --inplace $(NOTEBOOKS)

# At a hundredth of the size, and saving nothing.
notebooks-check: .venv/installed-dev
	NOTEBOOK_SCALE=0.01 $(BIN)/jupyter-execute $(NOTEBOOKS)

data: .venv/installed
	$(TRIPEAKS) generate 1-5000 --with optima,difficulty -o data/tripeaks.parquet --force
	$(TRIPEAKS) generate 1-5000 --game golf --with optima,difficulty -o data/golf.parquet --force
	$(BIN)/python data/solvability.py

.venv/created:
	$(PYTHON) -m venv .venv
	touch $@

.venv/installed: pyproject.toml .venv/created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/installed-dev: pyproject.toml .venv/created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	touch $@ .venv/installed
