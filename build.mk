# Builds the product into $(ROOT), a tree laid out as it is installed, from which it also runs.
# WERROR=1 makes warnings errors. BUILD=DIR and SANITIZE=LIST give a second, checked build.
include config.mk

BUILD = build
ROOT = $(BUILD)/root
V = @

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-truncation -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
SANITIZER = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
DEFINES = -D_GNU_SOURCE -DPROFIT_VERSION='"$(VERSION)"' -DPROFIT_BINDIR='"$(bindir)"' \
	-DPROFIT_LIBEXECDIR='"$(libexecdir)/profit"' -DPROFIT_PLUGINDIR='"$(plugindir)"' \
	-DPROFIT_ETCDIR='"$(sysconfdir)/profit"' -DPROFIT_SCONTROL='"$(SCONTROL)"'
ALL_CPPFLAGS = -I. $(DEFINES) $(patsubst -I%,-isystem %,$(DEPS_CFLAGS)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -fPIC -fvisibility=hidden -fstack-protector-strong -pthread $(WARNINGS) \
	$(SANITIZER) $(CFLAGS)
ALL_LDFLAGS = -pthread -Wl,--as-needed,-z,relro,-z,now $(SANITIZER) $(LDFLAGS)
# Each program takes from the archive only what it calls, and so loads only those libraries.
LIBS = $(DEPS_LIBS) -lhpdf -ldl -lm $(RUN_PATH:%=$(RPATH_FLAG)%)
# The old kind of run path also serves the libraries' own libraries.
RPATH_FLAG = -Wl,--disable-new-dtags,-rpath,

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
FOLDERS = common launch store sampler analysis text pdf cli
MAINS = cli/main.c cli/job_start.c $(wildcard sampler/main/*.c)
SOURCES = $(filter-out $(MAINS),$(wildcard $(FOLDERS:=/*.c) $(FOLDERS:=/*/*.c)))
ARCHIVE = $(BUILD)/libprofit.a
PROFIT = $(ROOT)$(bindir)/profit
PLUGIN = $(ROOT)$(plugindir)/spank_profit.so
JOB_START = $(ROOT)$(libexecdir)/profit/profit-job-start
HELPERS = $(patsubst sampler/main/%.c,$(ROOT)$(libexecdir)/profit/profit-%,\
	$(wildcard sampler/main/*.c)) $(JOB_START)
SETTINGS = $(patsubst etc/%,$(ROOT)$(sysconfdir)/profit/%,$(wildcard etc/*.conf))

.PHONY: all product
.SECONDARY:
.DELETE_ON_ERROR:
all: product
product: $(PROFIT) $(PLUGIN) $(HELPERS) $(SETTINGS)
	$(V)ln -sfn root$(bindir)/profit $(BUILD)/profit

$(BUILD)/obj/%.o: %.c config.mk
	@mkdir -p $(@D); echo "  CC $<"
	$(V)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
	$(V)sed -n 's|^EMBED([a-z_]*, "\(.*\)");|$@: \1\n\1:|p' $< >>$(@:.o=.d)

$(ARCHIVE): $(call objects,$(SOURCES))
	$(V)rm -f $@ && $(AR) qcs $@ $^

define link
@mkdir -p $(@D); echo "  LD $(@F)"
$(V)$(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o %.a,$^) $(LIBS)
endef

$(PROFIT): $(call objects,cli/main.c) $(ARCHIVE)
	$(link)

$(JOB_START): $(call objects,cli/job_start.c) $(ARCHIVE)
	$(link)

$(ROOT)$(libexecdir)/profit/profit-%: $(BUILD)/obj/sampler/main/%.o $(ARCHIVE)
	$(link)

$(PLUGIN): LIBS = -shared -Wl,-z,nodelete -ldl
$(PLUGIN): $(call objects,$(wildcard spank/*.c launch/*.c))
	$(link)

$(ROOT)$(sysconfdir)/profit/%: etc/%
	$(V)install -D -m 644 $< $@

include $(wildcard kernels/*.mk tests/*.mk tests/*/*.mk etc/*.mk etc/*/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
