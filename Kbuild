# SPDX-License-Identifier: GPL-2.0-only

ifneq ($(filter 2.% 3.% 4.% 5.% 6.0,$(VERSION).$(PATCHLEVEL)),)
$(error blklat's module needs Linux 6.1 or later; "blklat link" needs none)
endif

# "make clean" comes here with no configuration at all.
ifeq ($(CONFIG_MODULES)$(CONFIG_TRACEPOINTS),y)
$(error blklat's module needs a kernel with CONFIG_TRACEPOINTS, which CONFIG_FTRACE and CONFIG_BLK_DEV_IO_TRACE turn on)
endif

obj-m := blklat.o
blklat-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c)))

ccflags-y := -I$(src)/include -I$(obj) $(if $(WERROR),-Werror)

# Vendors backport, so a version number says little about a kernel's API. Each
# kmod/features/NAME.c that compiles defines HAVE_NAME for compat.h.
feature-flags = $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h $(KBUILD_CFLAGS) \
	-DMODULE -DKBUILD_MODNAME='"blklat"' -DKBUILD_BASENAME='"feature"' -Wno-error \
	-Werror=incompatible-pointer-types -Werror=implicit-function-declaration

quiet_cmd_features = PROBE   $@
      cmd_features = for f in $(real-prereqs); do \
	if $(CC) $(feature-flags) -fsyntax-only $$f 2>/dev/null; then \
		echo "$(pound)define HAVE_$$(basename $$f .c | tr a-z A-Z)"; \
	fi; done > $@

$(obj)/features.h: $(sort $(wildcard $(src)/kmod/features/*.c)) FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(blklat-y)): $(obj)/features.h

targets += features.h
