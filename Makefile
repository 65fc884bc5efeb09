# Every target installs what it needs. See docs/development.md.
BPY ?= 4.5
WORKERS ?= 2
PREVIEW ?= mp4
GAITSMITH_CACHE ?= $(HOME)/.cache/gaitsmith
export GAITSMITH_CACHE

PYTHON := "$(GAITSMITH_CACHE)/bpy-$(BPY)/bin/python"
HERE := $(PYTHON) scripts/checkout.py $(PYTHON)
PYTEST := $(PYTHON) -m pytest -q -n $(WORKERS) --dist loadfile

.PHONY: help environment demo test test-slow test-addon test-installed test-window test-wine \
	test-shader test-godot test-motion lint format build bench docs pictures

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

environment:
	@command -v python3 >/dev/null || { \
	  echo "Python 3.11 is needed. On Debian 12, run: sudo apt-get install python3-venv" >&2; exit 1; }
	@python3 scripts/environment.py $(BPY) >/dev/null

demo: environment ## Bake the mannequin over uneven ground into out/demo
	$(PYTHON) scripts/demo.py out/demo $(PREVIEW)

test: environment ## Test the core and the add-on
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: environment ## Run the tests that `test` leaves out, packaging among them
	$(PYTEST) -m slow $(ARGS)

test-shader: environment ## Break each branch of the hair shader, and see its self-check notice
	EVERY_BRANCH=1 $(PYTHON) -m pytest -q tests/addon/test_hair_shader.py $(ARGS)

test-addon: environment ## Test the add-on alone; BPY=4.2 or BPY=5.2 for another Blender
	$(PYTEST) -m "not slow" tests/addon $(ARGS)

test-installed: environment ## Test the installed zip inside the `blender` on PATH
	$(PYTHON) scripts/installed.py -q $(ARGS)

test-window: environment ## Test the sidebar in a window of that `blender`, under xvfb
	$(PYTHON) -m pytest -q tests/blender $(ARGS)

# Through a pipe, as Python under Wine cannot start with a file for its output.
test-wine: SHELL := bash
test-wine: ## Test the core and the commands in Windows Python, under Wine
	set -o pipefail; python=$$(scripts/wine-python) && "$$python" -m pytest -q -p no:cacheprovider \
	  $(or $(ARGS),tests/core tests/windows -m "not slow or windows") </dev/null 2>&1 | cat

test-godot: environment ## Drive the exported scene in Godot 4, which is installed if need be
	PATH="$$PATH:$$(command -v godot >/dev/null || scripts/debian-program godot)" \
	  $(PYTHON) -m pytest -q tests/addon/test_clip_players.py -k godot $(ARGS)

JUDGE := GAITSMITH='$(PYTHON) -m gaitsmith' $(HERE) ../shared/judge
test-motion: environment ## The outside checks that CI has no time for, where ../shared has them
	$(JUDGE)/transitions.py
	$(JUDGE)/random_shots.py --count 500 --need 99
	$(JUDGE)/acting.py
	$(JUDGE)/control_rigs.py

lint: environment ## Check style and types
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) scripts/typecheck.py

format: environment ## Put the style right
	$(PYTHON) -m ruff check --fix-only .
	$(PYTHON) -m ruff format .

build: environment ## Make the extension's zip and the wheel in dist
	$(PYTHON) scripts/extension.py dist
	$(PYTHON) -m build --outdir dist

bench: environment ## Measure speed against the targets; ARGS=name for one benchmark
	$(PYTHON) bench $(ARGS)

docs: environment ## Write docs/parameters.md from the declarations
	page=$$($(HERE) -m gaitsmith parameters --markdown) && printf '%s\n' "$$page" > docs/parameters.md

pictures: environment ## Render docs/images; ARGS=name for one picture
	$(HERE) scripts/pictures.py $(ARGS)
