# The front door. CMake does the building.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g

# Passed down in the environment, since CMake may be building with Ninja.
MAKEFLAGS += --no-print-directory

.PHONY: all install package static tests test test-builds test-renode
.PHONY: sanitize fuzz demo bench lint format clean

all:
	@cmake -S . -B $(BUILD) --log-level=NOTICE $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) -j $(JOBS)

install: CMAKE_FLAGS += -DCMAKE_INSTALL_PREFIX=$(PREFIX)
install: all
	@cmake --install $(BUILD)

# A .deb and a source archive, in $(BUILD)/package.
package:
	@scripts/packages.sh build package
	@$(MAKE) all BUILD=$(BUILD)/package \
	  CMAKE_FLAGS='-DCMAKE_INSTALL_PREFIX=/usr -DPMUKIT_ZSH_FOLDER=vendor-completions'
	@cd $(BUILD)/package && cpack
	@name=$$($(BUILD)/package/pmukit --version | tr ' ' -); \
	  git archive --prefix=$$name/ -o $(BUILD)/package/$$name.tar.gz HEAD && \
	  echo "Source archive: $(BUILD)/package/$$name.tar.gz"

# One binary to copy to a board, needing nothing there: make static CROSS=aarch64-linux-gnu-
static:
	@cmake -S . -B $(BUILD)/$(CROSS)static -DCMAKE_SYSTEM_NAME=Linux \
	  -DCMAKE_C_COMPILER=$(CROSS)gcc -DCMAKE_BUILD_TYPE=MinSizeRel -DPMUKIT_SHARED=OFF \
	  -DCMAKE_POSITION_INDEPENDENT_CODE=OFF -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON \
	  -DCMAKE_C_FLAGS='-DPMK_STATIC_COMMAND -fno-pie -fno-asynchronous-unwind-tables' \
	  -DCMAKE_EXE_LINKER_FLAGS='-static -s -Wl,--gc-sections,-T,$(CURDIR)/cmake/static.ld' \
	  $(foreach part,JSON ELF EXPAT CURSES PFM,-DPMUKIT_$(part)=OFF) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)/$(CROSS)static -j $(JOBS) --target pmukit_cli
	@ls -l $(BUILD)/$(CROSS)static/pmukit

tests:
	@scripts/packages.sh build test
	@cmake -S . -B $(BUILD) -DPMUKIT_TESTS=ON $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) -j $(JOBS)

# ONLY=REGEX and EXCEPT=REGEX choose among the test programs.
test: tests
	@rm -rf $(BUILD)/results && mkdir -p $(BUILD)/results
	@cd $(BUILD) && ctest -j $(JOBS) --output-on-failure $(if $(ONLY),-R '$(ONLY)') \
	  $(if $(EXCEPT),-E '$(EXCEPT)'); \
	  $(PYTHON) $(CURDIR)/scripts/tally.py --status $$? results

# Slower tiers, each a folder of tests/. Renode's is skipped unless it is in PATH or in
# PMUKIT_RENODE, where scripts/renode.sh FOLDER puts it.
test-builds test-renode: test-%: tests
	@rm -rf $(BUILD)/results-$*
	@PMUKIT_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m pytest -q -rs -p no:cacheprovider \
	  --junitxml=$(BUILD)/results-$*/$*.xml tests/$*

# Older leak checkers guess the size of a loaded library's thread-local storage, such as libdw's,
# from its address, and crash when they guess wrong. They find that storage without guessing too.
sanitize fuzz: export ASAN_OPTIONS = intercept_tls_get_addr=0

# The tests of what runs on the host, under the sanitizers: make sanitize CC=clang
sanitize:
	@$(MAKE) test BUILD=$(BUILD)/sanitize-$(CC) \
	  EXCEPT='^(cross_|firmware_(models|regions)|promise_old)' CMAKE_FLAGS='-DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_C_COMPILER=$(CC) -DCMAKE_C_FLAGS="$(SANITIZE)" -DPMUKIT_SHARED=OFF'

# A short seeded run of each fuzzer; for longer, FUZZ=-max_total_time=600. ONLY=NAME runs one.
FUZZ ?= -runs=20000 -max_total_time=20
fuzz:
	@scripts/packages.sh build test
	@$(MAKE) all BUILD=$(BUILD)/fuzz CMAKE_FLAGS='-DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link" \
	  -DPMUKIT_FUZZERS=ON -DPMUKIT_SHARED=OFF'
	@scripts/fuzz.sh $(BUILD)/fuzz $(FUZZ)

demo:
	@scripts/packages.sh build demo
	@$(MAKE) all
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
