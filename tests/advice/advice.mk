# The healthy hybrid job of the tests of advice.
workloads: $(if $(MPICH_CC),$(BUILD)/workloads/hybrid)
$(BUILD)/workloads/hybrid: tests/advice/hybrid.c
	@mkdir -p $(@D); echo "  CC $(@F)"
	$(V)$(MPICH_CC) -std=c11 -O2 $(WARNINGS) $(OPENMP_CFLAGS) -o $@ $<
