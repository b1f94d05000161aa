# Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
TRIPEAKS := $(BIN)/tripeaks
# The benchmarks compare the working tree with this earlier release.
RELEASE ?= d51d8c4
NOTEBOOKS := notebooks/solvability.ipynb notebooks/advice.ipynb
GOLF_PEER := $(if $(BLACK_HOLE_SOLVER),--black-hole-solver "$(BLACK_HOLE_SOLVER)")
PEERS := $(GOLF_PEER) $(if $(SOLITAIRE_PLAYER),--solitaire-player "$(SOLITAIRE_PLAYER)")

.PHONY: catalogue test lint bench bench-start bench-scale bench-levels bench-site bench-scripted bench-fair notebooks notebooks-check data pictures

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
	$(BIN)/python benchmarks/comparing.py

bench-start: .venv/installed build/$(RELEASE)
	$(BIN)/python benchmarks/startup.py --release build/$(RELEASE) $(GOLF_PEER)

build/$(RELEASE):
	mkdir -p build
	git archive --prefix=$(RELEASE)/ -o $@.tar $(RELEASE) tripeaks_cli
	tar -xf $@.tar -C build

bench-scale: .venv/installed build/$(RELEASE)
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/repairing.py
	$(BIN)/python benchmarks/reading.py --release build/$(RELEASE)

bench-levels: .venv/installed build/$(RELEASE)
	$(BIN)/python benchmarks/levels.py
	$(BIN)/python benchmarks/special_cards.py --release build/$(RELEASE)
	$(BIN)/python benchmarks/audit.py

bench-site: .venv/installed-dev
	$(BIN)/python benchmarks/website.py

bench-scripted: .venv/installed build/$(RELEASE)
	$(BIN)/python benchmarks/scripted.py --release build/$(RELEASE)

bench-fair: .venv/installed
	$(BIN)/python benchmarks/fair_play.py

notebooks: .venv/installed-dev
	$(BIN)/jupyter-execute --inplace $(NOTEBOOKS)

# Run the notebooks on samples of a hundredth of the size, and save nothing.
notebooks-check: .venv/installed-dev
	NOTEBOOK_SCALE=0.01 $(BIN)/jupyter-execute $(NOTEBOOKS)

data: .venv/installed
	$(TRIPEAKS) generate 1-5000 --with optima,difficulty,fairness -o data/tripeaks.parquet --force
	$(TRIPEAKS) generate 1-5000 --game golf --with optima,difficulty,fairness -o data/golf.parquet --force
	$(BIN)/python data/solvability.py
	$(BIN)/python data/golf_survey.py
	$(BIN)/python data/best_play.py

pictures: .venv/installed-dev
	mkdir -p build
	$(TRIPEAKS) stats 1-5000 --game golf --plot docs/images/golf-stats.png --force
	$(TRIPEAKS) compare 1-20000 --game golf --game golf-6x6 --game golf-8x4 --stock 8-15 \
		--plot docs/images/golf-shapes.png --force
	$(BIN)/python data/survey_plot.py
	$(TRIPEAKS) generate 1-1000 --game golf --with difficulty -o build/golf.parquet --force
	$(TRIPEAKS) stats build/golf.parquet --plot docs/images/golf-catalogue.png --force

.venv/created:
	$(PYTHON) -m venv .venv
	touch $@

.venv/installed: pyproject.toml .venv/created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	touch $@

.venv/installed-dev: pyproject.toml .venv/created
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	touch $@ .venv/installed
