# make                 builds build/weir
# make demo            runs the examples on the embedded log
# make test            runs every test; test-unit, test-sql and test-system run one kind
# make test-threads    runs the concurrency tests under ThreadSanitizer
# make lint            checks format, warnings, static analysis and the direction of includes
# make soak            runs the fault test with SOAK_FAULTS faults, from SOAK_SEED
# make bench           compares weir with Kafka Streams and Flink; see BENCH_OPTIONS=--help
# make bench-recovery  times the restart of a killed server that holds ten million keys
# make bench-failover  times how soon two servers take over from a third
# make fuzz            runs each fuzz target for FUZZ_SECONDS; FUZZ_TARGETS='sql json' chooses some
# make install         copies weir and its manual to DESTDIR and PREFIX; uninstall removes them
# make deb             writes a Debian package to build/
#
# demo, test, lint, bench, fuzz and deb first install what they need from config/packages.txt.

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
FUZZ_CC ?= $(if $(findstring clang,$(CC)),$(CC),clang-14)
FUZZ_SECONDS ?= 600
# System tests spend most of their time waiting, so more run at once than there are cores.
TEST_JOBS ?= 4

# One job for each core unless -j says otherwise. "make clean all" has to keep its order.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules

LIBRARIES = rdkafka lmdb sqlite3 libmicrohttpd json-c libcurl libedit libxxhash icu-uc icu-i18n \
            gmp libpcre2-8 libmd libxcrypt libnghttp2 openssl
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
           -Wundef -Wpointer-arith -Wwrite-strings -Wimplicit-fallthrough -Wno-missing-field-initializers

# SANITIZE=address,undefined builds with those sanitizers, which bring their own allocator.
ifdef SANITIZE
SANITIZER_FLAGS = -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
else
LIBRARIES += jemalloc
# Ubuntu links with --as-needed, which may drop a library that only replaces libc's symbols.
ALLOCATOR = -Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state
endif

# WERROR=1 turns warnings into errors.
ifdef WERROR
WARNINGS += -Werror
endif

LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(LIBRARIES) 2>/dev/null))
LIBRARY_LIBS := $(ALLOCATOR) $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lwslay -lm
ALL_CPPFLAGS = -std=c11 -D_GNU_SOURCE -I. -I$(BUILD)/generated $(LIBRARY_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -pthread $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

FOLDERS = base parser planner runtime storage server cli
SOURCES := $(sort $(shell find $(wildcard $(FOLDERS)) -name '*.c'))
GRAMMAR = $(patsubst %.y,$(BUILD)/generated/%.c,$(wildcard parser/*.y))
OBJECTS = $(SOURCES:%.c=$(BUILD)/objects/%.o) $(GRAMMAR:.c=.o)
MAIN = $(BUILD)/objects/cli/main.o
THREAD_SHIM = $(if $(filter thread,$(SANITIZE)),$(BUILD)/objects/tests/threads/c11_threads.o)

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_OBJECTS = $(UNIT_SOURCES:%.c=$(BUILD)/objects/%.o)
UNIT_SUPPORT = $(filter-out %_test.o,$(UNIT_OBJECTS))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(filter %_test.c,$(UNIT_SOURCES)))

BENCH_SOURCES := $(wildcard tests/bench/*.c)
BENCH_OBJECTS = $(BENCH_SOURCES:%.c=$(BUILD)/objects/%.o)
BENCH_PROGRAMS = $(BENCH_SOURCES:tests/bench/%.c=$(BUILD)/bench/%)

PLUGIN_HEADER = runtime/plugins/weir_plugin.h
PLUGIN_SOURCES := $(wildcard docs/examples/*.c tests/plugins/*.c)
PLUGINS = $(patsubst %.c,$(BUILD)/plugins/%.so,$(notdir $(PLUGIN_SOURCES)))
vpath %.c $(sort $(dir $(PLUGIN_SOURCES)))

FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/*.c))
FUZZ_OBJECTS = $(FUZZ_SOURCES:%.c=$(BUILD)/objects/%.o)
FUZZ_TARGETS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(filter %_fuzz.c,$(FUZZ_SOURCES)))

.PHONY: all install uninstall deb plugins clean demo soak bench bench-recovery bench-failover fuzz test test-unit \
        test-sql test-system test-threads unit-programs bench-programs python-tools node-tools \
        lint lint-c lint-format lint-includes lint-python lint-shell FORCE
.DELETE_ON_ERROR:
.SECONDARY:

# Building

all: $(BUILD)/weir

# Writes a text to the target only if it differs, so that a change of text rebuilds its dependents.
remember = mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
           echo "$$text" | cmp -s - $@ || echo "$$text" >$@

$(BUILD)/flags: FORCE
	@config/install-packages --check build
	@$(call remember,$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) $(LIBRARY_LIBS))

$(BUILD)/sources: FORCE
	@$(call remember,$(SOURCES) $(UNIT_SUPPORT))

$(BUILD)/weir: $(MAIN) $(THREAD_SHIM) $(BUILD)/libweir.a
	@echo "LINK $@"
	@$(LINK)

$(BUILD)/libweir.a: $(filter-out $(MAIN),$(OBJECTS)) $(BUILD)/sources
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/objects/%.o: %.c $(BUILD)/flags | $(GRAMMAR)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generated/%.c: %.y | $(BUILD)/flags
	@mkdir -p $(@D)
	lemon -q -d$(@D) $<

# lemon leaves some parameters and variables unused, and lets cases fall through.
$(BUILD)/generated/%.o: $(BUILD)/generated/%.c $(BUILD)/flags
	@echo "CC $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Wno-unused -Wno-unused-parameter \
	    -Wno-implicit-fallthrough -MMD -MP -c -o $@ $<

$(BUILD)/libunit.a: $(UNIT_SUPPORT) $(BUILD)/sources
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/libunit.a $(BUILD)/libweir.a
	@mkdir -p $(@D)
	@$(LINK) $(shell pkg-config --libs check)

$(BUILD)/bench/%: $(BUILD)/objects/tests/bench/%.o
	@mkdir -p $(@D)
	@$(LINK)

$(BUILD)/%_fuzz: $(BUILD)/objects/tests/fuzz/%_fuzz.o $(filter-out %_fuzz.o,$(FUZZ_OBJECTS)) \
                 $(BUILD)/libweir.a
	@echo "LINK $@"
	@$(LINK) -fsanitize=fuzzer

$(BUILD)/plugins/%.so: %.c $(PLUGIN_HEADER) $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) -std=c11 -I$(dir $(PLUGIN_HEADER)) $(ALL_CFLAGS) -shared -fPIC -o $@ $<

plugins: $(PLUGINS)
unit-programs: $(UNIT_TESTS)
bench-programs: $(BENCH_PROGRAMS)

PYTHON_TOOLS = $(BUILD)/venv/bin
python-tools: $(BUILD)/venv/installed

$(BUILD)/venv/installed: config/python-tools.txt
	python3 -m venv --clear $(@D)
	$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

node-tools: $(BUILD)/node/installed

$(BUILD)/node/installed: tests/system/node/package.json tests/system/node/package-lock.json
	@mkdir -p $(@D)
	@cp $^ $(@D)
	cd $(@D) && npm ci --loglevel error --ignore-scripts --no-audit --no-fund
	@touch $@

install: $(BUILD)/weir
install uninstall:
	@config/packaging/install-files $@ $(BUILD)/weir "$(PREFIX)" "$(DESTDIR)"

clean:
	rm -rf $(BUILD)

# Running. pkg-config is asked when make starts, so these install first and build in a new make.

WITH_KAFKA = tests/kafka/broker run --
RUN_UNIT = echo $(UNIT_TESTS) | xargs -t -n 1 env
RUN_SQL = $(BUILD)/weir test tests/sql/*.sql && \
          $(BUILD)/weir test --extension-dir $(BUILD)/plugins tests/plugins/*.sql
RUN_SYSTEM = env WEIR_BINARY=$(BUILD)/weir WEIR_NODE_MODULES=$(BUILD)/node/node_modules \
             $(PYTHON_TOOLS)/pytest -n $(TEST_JOBS) --dist worksteal tests/system

demo:
	@config/install-packages build demo
	@$(MAKE) all
	@docs/examples/demo $(BUILD)/weir

deb:
	@config/install-packages build deb
	@$(MAKE) all
	@config/packaging/make-deb $(BUILD)/weir $(BUILD)

test:
	@config/install-packages build kafka test python clients deb packaging
	@$(MAKE) all plugins unit-programs python-tools node-tools
	@$(WITH_KAFKA) sh -c '$(RUN_UNIT) && $(RUN_SQL) && $(RUN_SYSTEM)'

test-unit:
	@config/install-packages build kafka test
	@$(MAKE) unit-programs
	@$(WITH_KAFKA) sh -c '$(RUN_UNIT)'

test-sql:
	@config/install-packages build
	@$(MAKE) all plugins
	@$(RUN_SQL)

test-system:
	@config/install-packages build kafka test python clients deb packaging
	@$(MAKE) all python-tools node-tools
	@$(WITH_KAFKA) $(RUN_SYSTEM) $(PYTEST_OPTIONS)

test-threads:
	@config/install-packages build kafka test python
	@$(MAKE) python-tools
	@$(MAKE) all BUILD=$(BUILD)/threads SANITIZE=thread CFLAGS='-O1 -g'
	@$(WITH_KAFKA) env WEIR_BINARY=$(BUILD)/threads/weir \
	    TSAN_OPTIONS='halt_on_error=1 suppressions=$(CURDIR)/tests/threads/suppressions.txt' \
	    $(PYTHON_TOOLS)/pytest tests/system/test_concurrency.py $(PYTEST_OPTIONS)

SOAK_FAULTS ?= 200
SOAK_SEED ?= $(shell date +%s)
soak:
	@config/install-packages build kafka test python
	@$(MAKE) all python-tools
	@WEIR_FAULTS=$(SOAK_FAULTS) WEIR_FAULT_SEED=$(SOAK_SEED) WEIR_BINARY=$(BUILD)/weir \
	    $(PYTHON_TOOLS)/pytest -s tests/system/test_faults.py -k on_three $(PYTEST_OPTIONS)

bench:
	@config/install-packages build kafka python bench
	@$(MAKE) all bench-programs
	@python3 -B tests/bench/bench.py --build $(BUILD) $(BENCH_OPTIONS)

bench-recovery bench-failover: bench-%:
	@config/install-packages build kafka python
	@$(MAKE) all
	@python3 -B tests/bench/$*.py --build $(BUILD) $(BENCH_OPTIONS)

FUZZ_PROGRAMS = $(FUZZ_TARGETS:%=$(BUILD)/fuzz/%_fuzz)

fuzz:
	@config/install-packages build fuzz
	@$(MAKE) $(FUZZ_PROGRAMS) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -g' \
	    SANITIZE=fuzzer-no-link,address,undefined CPPFLAGS=-DARENA_EXACT_BLOCKS
	@tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_PROGRAMS)

# Linting. Strict objects go to a folder of their own, to leave the ordinary build as it is.

C_FILES = $(shell find $(wildcard $(FOLDERS)) docs tests -name '*.[ch]')
SCRIPTS = $(shell grep -rlxE '.!(/usr/bin/env bash|/bin/sh)|. shellcheck shell=bash' .ci config docs tests)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/objects/%.tidy,$(filter %.c,$(C_FILES)))

lint:
	@config/install-packages build test python lint
	@$(MAKE) --keep-going lint-format lint-includes lint-python lint-shell
	@$(MAKE) --keep-going --output-sync lint-c BUILD=$(BUILD)/lint WERROR=1

lint-c: $(OBJECTS) $(TIDY_STAMPS)

$(PLUGIN_SOURCES:%.c=$(BUILD)/objects/%.o) $(PLUGIN_SOURCES:%.c=$(BUILD)/objects/%.tidy): \
    private ALL_CPPFLAGS += -I$(dir $(PLUGIN_HEADER))
$(PLUGIN_SOURCES:%.c=$(BUILD)/objects/%.o): $(PLUGIN_HEADER)

# The object stands for the source and every header that it includes.
$(BUILD)/objects/%.tidy: $(BUILD)/objects/%.o .clang-tidy
	@echo "TIDY $*.c"
	@$(CLANG_TIDY) --quiet $*.c -- $(ALL_CPPFLAGS) -fno-caret-diagnostics
	@touch $@

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-includes:
	@.ci/check-includes $(wildcard $(FOLDERS))

lint-python: python-tools
	@$(PYTHON_TOOLS)/ruff check --quiet tests
	@$(PYTHON_TOOLS)/ruff format --quiet --diff tests
	@$(PYTHON_TOOLS)/mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy \
	    $(filter-out tests/system/test_%,$(wildcard tests/*/*.py))

lint-shell:
	@shellcheck $(SCRIPTS)

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) $(BENCH_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
