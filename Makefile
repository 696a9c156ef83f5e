# `make demo` and `make test` each set up all that they need, in .venv. PYTHON=... picks the Python.

VENV := $(CURDIR)/.venv
PIP := python -m pip --quiet --disable-pip-version-check
export PATH := $(VENV)/bin:$(PATH)

# .venv has a ROS of its own, which must not be mixed with one that the shell has sourced.
unexport PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH
unexport RMW_IMPLEMENTATION _ROS_WHEELS_BOOTSTRAP_COMPLETE
# Python compiles the modules that are used, once. That is quicker than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

# Many tests only wait on a socket, so two cores keep three at work.
SIDE_BY_SIDE := --numprocesses=3 --dist=worksteal
TWO_AT_ONCE := $(MAKE) --no-print-directory --jobs=2

.PHONY: demo test test-oldest build lint clean

demo:
	@$(MAKE) --no-print-directory --silent --jobs=2 .venv/has-demo .venv/has-messages
	usv-supervisor demo

test:
	@$(TWO_AT_ONCE) build lint .venv/has-oldest
	colcon test --event-handlers console_direct+ --return-code-on-test-failure \
		--pytest-args $(SIDE_BY_SIDE)
	@$(MAKE) --no-print-directory test-oldest

# The live path and `simulate` as on Humble: its versions, and every field of a message checked.
test-oldest: build .venv/has-oldest
	bash -c '. install/setup.bash && PYTHONPATH=$(VENV)/oldest:$$PYTHONPATH ROS_PYTHON_CHECK_FIELDS=1 \
		python -m pytest --quiet $(SIDE_BY_SIDE) test/nodes test/cli/test_simulate.py'

# With our MAKEFLAGS, the make that colcon starts would use one core.
build: .venv/has-dev
	env -u MAKEFLAGS colcon build

lint: .venv/has-dev
	ruff check
	ruff format --check
	mypy
	lint-imports

clean:
	rm -rf .venv build install log out *.egg-info

.venv/pyvenv.cfg:
	@python=$$(scripts/find-python) && "$$python" -m venv .venv

.venv/has-demo .venv/has-dev: .venv/has-%: setup.py .venv/pyvenv.cfg
	@echo "Installing the $* packages in .venv"
	$(PIP) install --no-compile --use-pep517 --editable '.[$*]'
	@touch $@

.venv/has-messages: $(wildcard usv_msgs/*.* usv_msgs/msg/*) .venv/pyvenv.cfg
	@echo "Compiling usv_msgs"
	$(PIP) install --force-reinstall ./usv_msgs
	@touch $@

.venv/has-oldest: scripts/oldest.txt .venv/pyvenv.cfg
	rm -rf .venv/oldest
	$(PIP) install --no-compile --use-pep517 --no-deps --target .venv/oldest --requirement $<
	@touch $@
