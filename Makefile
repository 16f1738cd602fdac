# The front door. CMake does the building.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CMAKE_FLAGS ?=

.PHONY: all tests test demo bench lint format clean

all:
	@cmake -S . -B $(BUILD) --log-level=NOTICE $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) -j $(JOBS) --target pmukit pmukit_cli -- --no-print-directory

tests:
	@scripts/packages.sh build test
	@cmake -S . -B $(BUILD) -DPMUKIT_TESTS=ON $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) -j $(JOBS) -- --no-print-directory

# ONLY=REGEX runs some of the test programs.
test: tests
	@rm -rf $(BUILD)/results && mkdir -p $(BUILD)/results
	@cd $(BUILD) && ctest -j $(JOBS) --output-on-failure $(if $(ONLY),-R '$(ONLY)'); \
	  $(PYTHON) $(CURDIR)/scripts/tally.py --status $$? results

demo:
	@scripts/packages.sh build demo
	@$(MAKE) --no-print-directory all
	@scripts/demo.sh $(BUILD)

# ONLY=NAME runs one file of bench/.
bench: tests
	@scripts/packages.sh bench
	@PMUKIT_BUILD=$(abspath $(BUILD)) $(PYTHON) -B bench/run.py $(ONLY)

# FILES="a.c b.py" checks only those.
lint: tests
	@scripts/packages.sh lint
	@scripts/lint.sh $(BUILD) $(FILES)

format:
	@git ls-files -co --exclude-standard '*.c' '*.h' '*.cpp' | xargs clang-format -i

clean:
	rm -rf $(BUILD)
