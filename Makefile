# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
TRIPEAKS := $(BIN)/tripeaks
RELEASE_1 := fe97211
NOTEBOOKS := notebooks/solvability.ipynb notebooks/advice.ipynb
PEERS := $(if $(BLACK_HOLE_SOLVER),--black-hole-solver "$(BLACK_HOLE_SOLVER)") \
         $(if $(SOLITAIRE_PLAYER),--solitaire-player "$(SOLITAIRE_PLAYER)")

.PHONY: catalogue test lint bench bench-scale bench-levels notebooks notebooks-check data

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

bench: .venv/installed build/release-1
	$(BIN)/python benchmarks/speed.py --release build/release-1 $(PEERS)

build/release-1:
	mkdir -p build
	git archive --prefix=release-1/ -o build/release-1.tar $(RELEASE_1) tripeaks_cli
	tar -xf build/release-1.tar -C build

bench-scale: .venv/installed
	$(BIN)/python benchmarks/scale.py

bench-levels: .venv/installed
	$(BIN)/python benchmarks/levels.py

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
