# `simulate` runs the sampler on simulated nodes. It finds the helpers and the rules as profit does,
# so it lies in a tree like profit's.
SIMULATOR_ROOT = $(BUILD)/bench/root
SIMULATE = $(SIMULATOR_ROOT)$(bindir)/simulate
SIMULATOR_SOURCES = $(wildcard tests/simulator/*.c)

WRAPPED = sed -n 's/^WRAP([^,]*, \([a-z_]*\),.*/-Wl,--wrap=\1/p' $(SIMULATOR_SOURCES)

$(SIMULATE): LIBS += $(shell $(WRAPPED))
$(SIMULATE): $(call objects,$(SIMULATOR_SOURCES)) $(ARCHIVE)
	$(link)

$(BUILD)/bench/simulate: $(SIMULATE) $(SETTINGS) $(HELPERS)
	$(V)mkdir -p $(SIMULATOR_ROOT)$(sysconfdir) $(SIMULATOR_ROOT)$(libexecdir)
	$(V)ln -sfnr $(ROOT)$(sysconfdir)/profit $(SIMULATOR_ROOT)$(sysconfdir)/profit
	$(V)ln -sfnr $(ROOT)$(libexecdir)/profit $(SIMULATOR_ROOT)$(libexecdir)/profit
	$(V)ln -sfr $(SIMULATE) $@

testable: $(BUILD)/bench/simulate
