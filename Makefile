BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

LIBRARIES = rdkafka lmdb sqlite3 libmicrohttpd json-c libcurl libedit libxxhash icu-uc gmp
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
           -Wundef -Wpointer-arith -Wwrite-strings -Wimplicit-fallthrough

# SANITIZE=address,undefined builds with those sanitizers, which bring their own allocator.
ifdef SANITIZE
SANITIZER_FLAGS = -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
else
LIBRARIES += jemalloc
endif

# WERROR=1 turns warnings into errors.
ifdef WERROR
WARNINGS += -Werror
endif

LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags-only-I $(LIBRARIES)))
LIBRARY_LIBS := $(shell pkg-config --silence-errors --libs $(LIBRARIES))
ALL_CPPFLAGS = -std=c11 -D_GNU_SOURCE -I. -I$(BUILD)/generated $(LIBRARY_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -pthread $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) -lm

FOLDERS = base parser planner runtime storage server cli
SOURCES := $(sort $(shell find $(wildcard $(FOLDERS)) -name '*.c'))
GRAMMAR = $(patsubst %.y,$(BUILD)/generated/%.c,$(wildcard parser/*.y))
OBJECTS = $(SOURCES:%.c=$(BUILD)/objects/%.o) $(GRAMMAR:.c=.o)
MAIN = $(BUILD)/objects/cli/main.o

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_OBJECTS = $(UNIT_SOURCES:%.c=$(BUILD)/objects/%.o)
UNIT_SUPPORT = $(filter-out %_test.o,$(UNIT_OBJECTS))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(filter %_test.c,$(UNIT_SOURCES)))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/weir

$(BUILD)/weir: $(MAIN) $(BUILD)/libweir.a
	$(LINK)

$(BUILD)/libweir.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/objects/%.o: %.c | $(GRAMMAR)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generated/%.c: %.y
	@mkdir -p $(@D)
	lemon -q -d$(@D) $<

# lemon's template leaves some parameters and variables unused.
$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	@echo "CC $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Wno-unused -Wno-unused-parameter -MMD -MP -c -o $@ $<

$(BUILD)/libunit.a: $(UNIT_SUPPORT)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/libunit.a $(BUILD)/libweir.a
	@mkdir -p $(@D)
	@$(LINK) $(shell pkg-config --libs check)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)
