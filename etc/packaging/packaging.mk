# `make dist` writes the source archive here. `make deb` and `make rpm` build packages from it, in
# $(PACKAGES), for the Slurm release that configure found.
DIST = profit-$(VERSION)
DIST_FILES = $(wildcard COPYING *.md Makefile build.mk config.mk.in configure configure.ac .ci \
	.clang-* .shellcheckrc $(FOLDERS) spank kernels etc docs tests)
DIST_ARCHIVE = $(DIST).tar.gz
PACKAGES = $(BUILD)/packages
# Our own make's options and variables must not reach the one that the package tools start.
UNNESTED = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL

# The package tools pass V=1, which by convention shows each command.
override V := $(filter-out 1,$(V))

.PHONY: dist deb rpm FORCE
dist: $(DIST_ARCHIVE)
$(DIST_ARCHIVE) $(PACKAGES)/$(DIST).tar.gz: FORCE
	@mkdir -p $(@D); echo "  TAR $@"
	$(V)tar -czf $@ --sort=name --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX \
		--transform='s|^|$(DIST)/|S' $(DIST_FILES)

DEB_TREE = $(PACKAGES)/$(DIST)
deb: $(PACKAGES)/$(DIST).tar.gz $(BUILD)/filled/etc/packaging/debian/changelog
	$(V)rm -rf $(DEB_TREE) && tar -C $(PACKAGES) -xzf $<
	$(V)cp -r etc/packaging/debian $(DEB_TREE)
	$(V)sed "s|@DATE@|$$(date -R)|" $(word 2,$^) >$(DEB_TREE)/debian/changelog
	cd $(DEB_TREE) && $(UNNESTED) dpkg-buildpackage --build=binary --no-sign $(DEB_OPTIONS)
	$(V)rm -rf $(DEB_TREE) && ls $(PACKAGES)/profit_$(VERSION)+slurm$(SLURM_RELEASE)_*.deb

rpm: $(PACKAGES)/$(DIST).tar.gz $(BUILD)/filled/etc/packaging/profit.spec
	$(UNNESTED) rpmbuild -bb --define '_topdir $(abspath $(PACKAGES))/rpm' \
		--define '_sourcedir $(abspath $(PACKAGES))' --define '_rpmdir $(abspath $(PACKAGES))' \
		$(RPM_OPTIONS) $(word 2,$^)

# Needs root, Debian's mirror and some minutes, and so is not part of `make check`.
.PHONY: check-packages
check-packages: testable
	$(V)$(RUN_TESTS) tests/packages/packages.bats
