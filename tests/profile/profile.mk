# Programs whose use of time is known, for the tests of sampling and counters. They go among the
# workloads, and are never sanitised, since tests look at their code.
KNOWN = $(BUILD)/workloads
KNOWN_CC = $(CC)
KNOWN_FLAGS = -std=c11 -D_GNU_SOURCE -g -O2 $(WARNINGS)
has_library = $(filter /%,$(shell $(1) -print-file-name=$(2)))
TIMED = $(addprefix $(KNOWN)/timed-,openmp $(if $(MPICC),mpi) $(if $(MPICH_CC),mpich) \
	$(if $(call has_library,$(CC),libgomp.a),openmp-static) \
	$(if $(call has_library,$(CC),libomp.so.5),llvm) \
	$(if $(and $(MPICH_CC),$(call has_library,$(CC),libmpich.a)),mpich-static))
HOT = $(addprefix $(KNOWN)/,hot hot-scalar hot-stripped libsolver.so)

workloads: $(TIMED) $(HOT) $(KNOWN)/soft-pmu.so
$(TIMED): tests/profile/timed.c
$(HOT): tests/profile/hot.c
$(KNOWN)/soft-pmu.so: tests/profile/soft_pmu.c
$(TIMED) $(HOT) $(KNOWN)/soft-pmu.so:
	@mkdir -p $(@D); echo "  CC $(@F)"
	$(V)$(KNOWN_CC) $(KNOWN_FLAGS) -o $@ $^ $(KNOWN_LIBS)

$(KNOWN)/timed-openmp $(KNOWN)/timed-openmp-static $(KNOWN)/timed-llvm: KNOWN_FLAGS += $(OPENMP_CFLAGS)
$(KNOWN)/timed-openmp-static: KNOWN_LIBS = -static -Wl,--no-warnings
$(KNOWN)/timed-llvm: KNOWN_LIBS = -Wl,--as-needed -l:libomp.so.5
$(KNOWN)/timed-mpi: KNOWN_CC = $(MPICC)
$(KNOWN)/timed-mpich $(KNOWN)/timed-mpich-static: KNOWN_CC = $(MPICH_CC)
$(KNOWN)/timed-mpich-static: KNOWN_LIBS = -l:libmpich.a -Wl,--as-needed \
	$(shell pkg-config --static --libs-only-l mpich) -lm
$(HOT) $(KNOWN)/soft-pmu.so: KNOWN_LIBS = -ldl
$(HOT): KNOWN_FLAGS += -O3 -fno-stack-protector
$(KNOWN)/hot-scalar: KNOWN_FLAGS += -fno-tree-vectorize
$(KNOWN)/hot-stripped: KNOWN_FLAGS += -s
$(KNOWN)/libsolver.so: KNOWN_FLAGS += -DAS_LIBRARY
$(KNOWN)/libsolver.so $(KNOWN)/soft-pmu.so: KNOWN_FLAGS += -shared -fPIC
