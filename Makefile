# `make demo` and `make test` each set up all that they need, in .venv. PYTHON=... picks the Python.

VENV := $(CURDIR)/.venv
PIP := python -m pip --quiet --disable-pip-version-check
export PATH := $(VENV)/bin:$(PATH)

# .venv has a ROS of its own, which must not be mixed with one that the shell has sourced.
unexport PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH
unexport RMW_IMPLEMENTATION _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint clean

demo:
	@$(MAKE) --no-print-directory --silent --jobs=2 .venv/has-demo .venv/has-messages
	usv-supervisor demo

test: lint
	colcon build
	colcon test --event-handlers console_direct+ --return-code-on-test-failure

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
	$(PIP) install --use-pep517 --editable '.[$*]'
	@touch $@

.venv/has-messages: $(wildcard usv_msgs/*.* usv_msgs/msg/*) .venv/pyvenv.cfg
	@echo "Compiling usv_msgs"
	$(PIP) install --force-reinstall ./usv_msgs
	@touch $@
