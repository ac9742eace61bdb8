# The worked examples, built into $(KERNELS) with whichever compilers configure found. They are
# never sanitised: their speed is their point.
KERNELS = $(BUILD)/kernels
KERNEL_CFLAGS = -std=c11 -D_GNU_SOURCE -I. -g -O3 $(WARNINGS)
KERNEL_CC = $(CC)
KERNEL_PROGRAMS = $(addprefix $(KERNELS)/,stencil-serial stencil-openmp \
	$(if $(MPICC),stencil-mpi) $(if $(MPICH_CC),stencil-mpich) \
	$(if $(NVCC),stencil-cuda) $(if $(OPENACC_CC),stencil-openacc))
KERNEL_HEADERS = $(wildcard kernels/*.h kernels/*/*.h)
kernel_objects = $(patsubst %,$(KERNELS)/obj/%.o,kernel $(1))

.PHONY: kernels
all: kernels
kernels: $(KERNEL_PROGRAMS)

$(KERNELS)/obj/%.o: kernels/%.c $(KERNEL_HEADERS) config.mk
	@mkdir -p $(@D)
	$(V)$(CC) $(KERNEL_CFLAGS) -c -o $@ $<

$(KERNEL_PROGRAMS): $(KERNEL_HEADERS)
	@mkdir -p $(@D); echo "  CC $(@F)"
	$(V)$(KERNEL_CC) $(KERNEL_CFLAGS) -o $@ $(filter-out %.h,$^) $(KERNEL_LIBS) -lm

HEAT = $(call kernel_objects,stencil/heat)
$(KERNELS)/stencil-serial: kernels/stencil/serial.c $(HEAT)
$(KERNELS)/stencil-openmp: kernels/stencil/openmp.c $(HEAT)
$(KERNELS)/stencil-mpi $(KERNELS)/stencil-mpich: kernels/stencil/mpi.c kernels/ranks.c $(HEAT)
$(KERNELS)/stencil-openacc: kernels/stencil/openacc.c $(HEAT)
$(KERNELS)/stencil-cuda: kernels/stencil/cuda.cu $(HEAT)

$(KERNELS)/stencil-openmp: KERNEL_CC = $(CC) $(OPENMP_CFLAGS)
$(KERNELS)/%-mpi: KERNEL_CC = $(MPICC)
$(KERNELS)/%-mpich: KERNEL_CC = $(MPICH_CC)
$(KERNELS)/%-openacc: KERNEL_CC = $(OPENACC_CC)
$(KERNELS)/%-cuda: KERNEL_CC = $(NVCC)
$(KERNELS)/stencil-openacc $(KERNELS)/stencil-cuda: private KERNEL_CFLAGS = -I. -g -O3
