define HELP
Releases
  make dataset         build 500 questions a task (the default target)
  make release         build 5,000 a task, then verify and audit them
  make slurm           submit a build of 5,000 a task to Slurm
  make abc             download ABC chunks (CHUNKS=0-2, ABC_INDEX=URL) into ABC, by default abc/
  make inspect         open OUT (or RELEASE), or the newest release, in a browser

Variables (docs/make.md). A target refuses one that it does not use.
  SOLIDS=SOURCE        csg, csg:parts, csg:blocks, or the path of STEP files or programs
  ABC=PATH             ABC models as the source; without OUT, make release adds the CSG release
  QUESTIONS=N  TASKS=A,B  PROFILE=paper|hard  SEED=S
  JOBS=J               worker processes
  OUT=DIRECTORY        by default in releases/, and named after the settings
  ARGS=OPTIONS         more options for the command, such as "--config my.toml"
  PYTHON=EXECUTABLE    by default the version in .python-version
  VENV=DIRECTORY       the environment, by default .venv

For make slurm (docs/clusters.md)
  PARTS=N  THROTTLE=N  CPUS=N  PARTITION=NAME  ACCOUNT=NAME  TIME=LIMIT  MEMORY=SIZE
  SBATCH=OPTIONS       more sbatch options, such as "--qos=high"
  SETUP=LINES          shell lines that each job runs first, such as "module load mesa"
  DRY_RUN=1            print the job scripts and submit nothing

Tests (docs/architecture.md), which take PYTEST_ARGS
  make test            lint, then the quick tests
  make lint            ruff, mypy and the layer contract
  make test-core       the installation without extras, on Python $(CORE_VERSIONS)
  make test-slow  test-browser  test-cluster  test-baselines  test-models  test-conda

Measurements and figures
  make bench  bench-scale  bench-chunk  fidelity  baselines  pictures

Environment
  make venv            install the development environment
  make conda           make VENV a conda environment, with CONDA=conda|mamba|micromamba
  make constraints     move constraints.txt to the latest releases
  make clean           delete environments and caches, and never releases, runs or downloads
  make help            print this
endef

VENV ?= .venv
CONDA ?= conda
BIN := $(VENV)/bin
SPARE3D := $(BIN)/spare3d
PYTEST = $(BIN)/pytest $(PYTEST_ARGS)
CORE_VERSIONS := 3.12 3.15

.PHONY: dataset release slurm abc inspect pictures baselines bench bench-scale bench-chunk fidelity
.PHONY: lint test test-core test-slow test-browser test-baselines test-models test-cluster test-conda
.PHONY: venv conda constraints clean help
.DEFAULT_GOAL := dataset

# The variables that each target takes. Any other would be ignored, so it is an error.
BUILD_VARIABLES := SOLIDS ABC QUESTIONS TASKS PROFILE SEED JOBS OUT ARGS
dataset.variables := $(BUILD_VARIABLES)
release.variables := $(BUILD_VARIABLES)
slurm.variables := $(BUILD_VARIABLES) PARTS THROTTLE CPUS PARTITION ACCOUNT TIME MEMORY SBATCH SETUP DRY_RUN
abc.variables := ABC CHUNKS ABC_INDEX
inspect.variables := OUT RELEASE ARGS
baselines.variables := ABC QUESTIONS JOBS ARGS
fidelity.variables := ABC SEED ARGS
bench.variables := ABC SEED ARGS
bench-scale.variables := SEED ARGS
bench-chunk.variables := QUESTIONS SEED ARGS
test.variables := JOBS
test-slow.variables := JOBS

GOALS := $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL))
ACCEPTED_VARIABLES := $(foreach goal,$(GOALS),$($(goal).variables)) \
	$(if $(filter test%,$(GOALS)),PYTEST_ARGS) PYTHON VENV CONDA
COMMAND_LINE_VARIABLES := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
UNUSED_VARIABLES := $(filter-out $(ACCEPTED_VARIABLES),$(COMMAND_LINE_VARIABLES))
# A recursive make also inherits its parent's variables.
ifeq ($(MAKELEVEL),0)
$(if $(UNUSED_VARIABLES),$(error `make $(GOALS)` does not use $(UNUSED_VARIABLES); it takes $(strip $(ACCEPTED_VARIABLES))))
endif

# $(call option,NAME,VALUE) is --NAME with VALUE quoted for the shell, or nothing if VALUE is empty.
quote = '$(subst ','\'',$(1))'
option = $(if $(2),--$(1) $(call quote,$(2)))

JOBS_OPTION = $(call option,jobs,$(JOBS))
SEED_OPTION = $(call option,seed,$(SEED))
QUESTIONS_OPTION = $(call option,questions,$(QUESTIONS))
BUILD_OPTIONS = $(call option,out,$(OUT)) $(call option,abc,$(ABC)) $(call option,solids,$(SOLIDS)) \
	$(QUESTIONS_OPTION) $(call option,tasks,$(TASKS)) $(call option,profile,$(PROFILE)) \
	$(SEED_OPTION) $(JOBS_OPTION)
SLURM_OPTIONS = $(call option,parts,$(PARTS)) $(call option,throttle,$(THROTTLE)) \
	$(call option,cpus-per-task,$(or $(CPUS),$(JOBS),4)) $(call option,partition,$(PARTITION)) \
	$(call option,account,$(ACCOUNT)) $(call option,time,$(TIME)) $(call option,mem,$(MEMORY)) \
	$(call option,sbatch,$(SBATCH)) $(if $(SETUP_LINES),--setup "$$SETUP_LINES") \
	$(if $(filter-out 0 no false,$(DRY_RUN)),--dry-run)
BENCH_OPTIONS = $(call option,abc,$(or $(ABC),$(wildcard ../shared/corpus/abc.7z))) $(SEED_OPTION) $(ARGS)

dataset release: $(VENV)/.runs
	@$(BIN)/python -m scripts.releases $@ $(BUILD_OPTIONS) $(ARGS)

# Through the environment and unexpanded, so that SETUP may hold newlines and shell variables.
unexport SETUP
slurm: export SETUP_LINES := $(value SETUP)
slurm: $(VENV)/.runs
	@$(BIN)/python -m scripts.releases $@ $(BUILD_OPTIONS) $(SLURM_OPTIONS) $(ARGS)

abc: $(VENV)/.runs
	$(SPARE3D) abc $(call quote,$(or $(ABC),abc)) $(call option,chunks,$(or $(CHUNKS),0)) $(call option,index,$(ABC_INDEX))

inspect: $(VENV)/.runs
	$(SPARE3D) inspect $(if $(RELEASE)$(OUT),$(call quote,$(or $(RELEASE),$(OUT))),--newest releases) $(ARGS)

pictures: $(VENV)/.runs
	$(BIN)/python -m docs.pictures

baselines: $(VENV)/.train
	$(BIN)/python -m benchmarks.baselines $(call option,abc,$(ABC)) $(QUESTIONS_OPTION) $(JOBS_OPTION) $(ARGS)

fidelity: $(VENV)/.test
	$(BIN)/python -m benchmarks.fidelity $(BENCH_OPTIONS)

bench: $(VENV)/.test
	$(BIN)/python -m benchmarks.speed $(BENCH_OPTIONS)
	$(BIN)/python -m benchmarks.earlier $(BENCH_OPTIONS)
	$(BIN)/python -m benchmarks.commands $(BENCH_OPTIONS)
	$(BIN)/python -m benchmarks.use
	$(BIN)/python -m benchmarks.styles --only cost $(SEED_OPTION)
	$(BIN)/python -m benchmarks.judge $(BENCH_OPTIONS)

bench-scale: $(VENV)/.test
	$(BIN)/python -m benchmarks.scale $(SEED_OPTION) $(ARGS)

bench-chunk: $(VENV)/.test
	$(BIN)/python -m benchmarks.chunk $(QUESTIONS_OPTION) $(SEED_OPTION) $(ARGS)

test: lint
	$(BIN)/pytest -n $(or $(JOBS),auto) $(PYTEST_ARGS)

lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

CORE_TESTS := tests/test_extras.py tests/test_format_1.py tests/test_format_2.py tests/answers tests/evaluation/test_score.py
CORE_TARGETS := $(addprefix test-core-,$(CORE_VERSIONS))
.PHONY: $(CORE_TARGETS)

test-core: $(CORE_TARGETS)

$(CORE_TARGETS): test-core-%:
	$(MAKE) .core/$*/.core VENV=.core/$* PYTHON= PYTHON_VERSION=$*
	.core/$*/bin/pytest --core -m "not slow" $(PYTEST_ARGS) $(CORE_TESTS)

test-slow: $(VENV)/.consumers
	$(BIN)/pytest -n $(or $(JOBS),auto) $(PYTEST_ARGS) -m slow

test-browser: venv
	$(PYTEST) -m browser

test-baselines: venv $(VENV)/.train
	$(PYTEST) -m baselines

# verifiers gets an environment of its own, since it and Inspect need different versions of openai.
test-models: $(VENV)/.models
	$(PYTEST) -m models
	$(MAKE) .verifiers/.verifiers VENV=.verifiers
	.verifiers/bin/pytest $(PYTEST_ARGS) -m verifiers tests/models/test_verifiers.py

test-cluster: venv
	$(PYTEST) -m cluster

# With the packages that RHEL 8 would get.
test-conda: export CONDA_OVERRIDE_GLIBC = 2.28
test-conda: export UV_PYTHON_PLATFORM = $(shell uname -m)-manylinux_2_28
test-conda:
	$(MAKE) conda VENV=.conda
	$(MAKE) venv VENV=.conda PYTHON=
	.conda/bin/pytest $(PYTEST_ARGS) -m conda

help:
	@:$(info $(HELP))

# Deletes only directories that make and its tools create, and none that holds a release.
clean:
	@for directory in .venv .core .verifiers .conda .mypy_cache .ruff_cache .pytest_cache \
		.hypothesis .import_linter_cache \
		$$(find benchmarks docs scripts spare3d spare3d_verifiers tests -name __pycache__ -prune 2>/dev/null); do \
		if [ -n "$$(find "$$directory" -name release.json -o -name .work 2>/dev/null)" ]; then \
			echo "kept $$directory, which holds a release"; \
		else \
			rm -rf "$$directory"; \
		fi; \
	done

venv: $(VENV)/.test

# Makes VENV a conda environment, for systems that cadquery's wheels do not fit.
conda:
	@test -d $(VENV)/conda-meta || test ! -e $(VENV) || { echo "$(VENV) is not conda's; delete it, or name another with VENV="; exit 1; }
	test -d $(VENV)/conda-meta || $(CONDA) env create --quiet --yes --prefix "$(abspath $(VENV))" --file environment.yml

constraints: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra test --extra cluster --extra consumers --upgrade \
		--universal --python $(BIN)/python --python-version $(firstword $(CORE_VERSIONS)) --no-annotate \
		--custom-compile-command "make constraints" --output-file constraints.txt

# uv installs these in seconds, where pip takes minutes.
UV_INSTALL = $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
INSTALL = $(UV_INSTALL) --constraint constraints.txt $(addprefix --excludes ,$(FROM_CONDA))
# What conda installed is left to conda.
FROM_CONDA = $(if $(wildcard $(VENV)/conda-meta),$(VENV)/.from-conda)

$(VENV)/.from-conda: | $(BIN)/uv
	$(BIN)/uv pip list --quiet --python $(BIN)/python --format freeze | cut -d= -f1 > $@

# An existing environment keeps its own Python if it is conda's, or if VENV names it.
PYTHON_VERSION := $(shell cat .python-version)
EXISTING_PYTHON = $(if $(FROM_CONDA)$(filter-out .venv .verifiers .core/%,$(VENV)),$(wildcard $(BIN)/python))

.PHONY: python-environment
python-environment:
	@scripts/create-venv $(VENV) $(PYTHON_VERSION) $(call quote,$(or $(PYTHON),$(EXISTING_PYTHON)))

$(BIN)/uv: | python-environment
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

$(VENV)/.runs: pyproject.toml constraints.txt | $(BIN)/uv $(FROM_CONDA)
	$(INSTALL) --editable '.[all]'
	@touch $@

$(VENV)/.test: $(VENV)/.runs
	$(INSTALL) --editable '.[test]'
	@touch $@

$(VENV)/.consumers: $(VENV)/.test
	$(INSTALL) --editable '.[test,consumers]'
	@touch $@

# By pip, which heeds a site's own choice of PyTorch build.
$(VENV)/.train: $(VENV)/.runs
	$(BIN)/pip install --quiet --disable-pip-version-check torch==2.16.0 torchvision==0.29.2 timm==1.1.0
	@touch $@

$(VENV)/.models: $(VENV)/.consumers $(VENV)/.train
	$(INSTALL) --editable '.[run,trl]' trl==1.21.1 'transformers[serving]==5.27.1'
	@touch $@

# These two have no constraints, so that they test the versions that users get.
$(VENV)/.core: pyproject.toml | $(BIN)/uv
	$(UV_INSTALL) --upgrade --only-binary :all: --editable . pytest hypothesis trimesh
	@touch $@

$(VENV)/.verifiers: pyproject.toml | $(BIN)/uv
	$(UV_INSTALL) --upgrade --editable '.[verifiers]' pytest hypothesis
	@touch $@
