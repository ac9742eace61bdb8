# The front door. It configures when needed and hands every other goal to build.mk, so that
# `make deps demo` works on a machine that does not have autoconf yet.
.NOTPARALLEL:
.SUFFIXES:
.PHONY: all deps clean distclean FORCE
MAKEFLAGS += --no-print-directory
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

all: config.mk
	@$(MAKE) $(JOBS) -f build.mk all

deps:
	@etc/deps.sh

clean:
	rm -rf build

distclean: clean
	rm -rf autom4te.cache aclocal.m4 config.log config.mk config.status configure configure~

configure: configure.ac etc/run-path.m4 kernels/kernels.m4
	autoreconf -i
	@touch $@

config.mk: configure config.mk.in
	if test -x config.status; then ./config.status --recheck && ./config.status; else ./configure; fi

Makefile configure.ac etc/run-path.m4 kernels/kernels.m4 config.mk.in FORCE: ;

%: config.mk FORCE
	@$(MAKE) $(JOBS) -f build.mk $@
