# `make check` runs every test; `make check-system SYSTEM=endings` runs one bats file, and
# CGROUPS=none or CGROUPS=no-cpuacct runs it on such a cluster.
SYSTEM = *
SYSTEM_TESTS = $(wildcard $(SYSTEM:%=tests/system/%.bats))
CORE_TESTS = $(shell grep -lE '^. bats file_tags=.*\bcore\b' tests/system/*.bats)
UNIT_PROGRAMS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
CGROUPS = full
# The cluster needs root. Without it, its tests are skipped and named.
SUDO = $$(test $$(id -u) = 0 || ! etc/can-sudo.sh || echo sudo)
RUN_TESTS = $(SUDO) env PROFIT_BUILD=$(abspath $(BUILD)) CLUSTER_CGROUPS=$(CGROUPS) \
	NEED_SLURM=$(NEED_SLURM) tests/run.sh

.PHONY: testable check check-system check-core check-guest check-guest-core demo
# Everything that the system tests run. A fragment adds its own programs as prerequisites.
testable: all workloads

check: testable $(UNIT_PROGRAMS)
	$(V)$(RUN_TESTS) $(UNIT_PROGRAMS) $(SYSTEM_TESTS)

check-system: testable
	$(V)$(RUN_TESTS) $(SYSTEM_TESTS)

check-core: testable
	$(V)$(RUN_TESTS) $(CORE_TESTS)

# SUITE is a Debian release. GUEST_TESTS may name any bats files.
SUITE = forky
GUEST_TESTS = $(SYSTEM_TESTS) $(wildcard tests/guest/*.bats)
check-guest:
	$(V)$(SUDO) tests/guest/guest $(SUITE) tests/run.sh $(GUEST_TESTS)

check-guest-core: GUEST_TESTS = $(CORE_TESTS) tests/guest/contain-spank.bats
check-guest-core: check-guest

demo: all
	$(V)PROFIT_BUILD=$(abspath $(BUILD)) tests/cluster/demo
