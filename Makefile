# SPDX-License-Identifier: GPL-2.0-only
#
#	make [KDIR=headers]	build build/blklat.ko and build/blklat
#	make run		build, load and show this machine's disks
#	make test		run the unit and guest tests

KDIR ?= /lib/modules/$(shell uname -r)/build
O ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

# To kbuild, O= would name the kernel's own build directory.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

LIBRARIES := libnl-genl-3.0 smartcols mount jansson ncursesw
CLI_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 \
	-Iinclude -Itools \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) | sed 's/-I/-isystem /g')
CLI_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes \
	-Wformat=2 -Wno-format-nonliteral -Wno-format-truncation \
	$(if $(WERROR),-Werror)
CLI_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm -pthread
COMPILE = $(CC) $(CLI_CPPFLAGS) $(CPPFLAGS) $(CLI_CFLAGS) $(CFLAGS) -MMD -MP
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

SOURCES := $(sort $(wildcard tools/*.c tools/*/*.c))
OBJECTS := $(SOURCES:%.c=$(O)/obj/%.o)
UNIT_MAINS := $(wildcard tests/unit/*/test_*.c)
UNIT_TESTS := $(UNIT_MAINS:tests/%.c=$(O)/%)
UNIT_SOURCES := $(filter-out tools/main.c $(UNIT_MAINS), \
	$(SOURCES) $(wildcard tests/unit/*/*.c))
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(O)/san/%.o)

.PHONY: all module cli unit-tests libraries clean
.SECONDARY:

all: cli module

cli: $(O)/blklat

# Unless CC is given, scripts/check-kernel chooses it.
KERNEL_CC = $(if $(filter default,$(origin CC)),$$(cat $(O)/module/compiler))

# kbuild writes beside the sources, so each kernel gets a tree of links to them.
module:
	@test $(words $(CURDIR)) = 1 || { \
		echo "cannot build the module: kbuild takes no space in a path"; \
		echo "Move this directory to a path without one."; \
		exit 1; } >&2
	@mkdir -p $(O)/module
	@KDIR="$(KDIR)" scripts/check-kernel >$(O)/module/compiler
	@find $(O)/module -xtype l -delete
	@cp -rsf "$(CURDIR)/Kbuild" "$(CURDIR)/kmod" "$(CURDIR)/include" $(O)/module
	$(MAKE) -C "$(KDIR)" M="$(abspath $(O))/module" $(KERNEL_CC) modules
	@cp -p $(O)/module/blklat.ko $(O)/blklat.ko

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo "cannot build the CLI: it needs $(LIBRARIES)"; \
		echo 'Run "make run", which installs them or names the packages.'; \
		exit 1; } >&2

$(O)/blklat: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

$(O)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

unit-tests: $(UNIT_TESTS)

$(O)/unit/%: $(O)/san/tests/unit/%.o $(UNIT_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(CLI_LIBS) -lcmocka

$(O)/san/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(COMPILE) -Itests/unit $(SANITIZE) -c -o $@ $<

clean:
	rm -rf $(O)

-include $(wildcard $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d) \
	$(UNIT_MAINS:%.c=$(O)/san/%.d))
-include scripts/install.mk
-include tests/tests.mk
