# The worked examples, built into $(KERNELS) with whichever compilers configure found. They are
# never sanitised: their speed is their point.
KERNELS = $(BUILD)/kernels
KERNEL_CFLAGS = -std=c11 -D_GNU_SOURCE -I. -g -O3 $(WARNINGS)
KERNEL_CC = $(CC)
KERNEL_PROGRAMS = $(addprefix $(KERNELS)/,stencil-serial stencil-openmp vector matmul sparse loops \
	records $(if $(BLAS_LIBS),matmul-blas) $(if $(MPICC),stencil-mpi matmul-mpi) \
	$(if $(MPICH_CC),stencil-mpich) $(if $(NVCC),stencil-cuda) \
	$(if $(OPENACC_CC),stencil-openacc))
PEAK = $(ROOT)$(libexecdir)/profit/profit-peak
KERNEL_HEADERS = $(wildcard kernels/*.h kernels/*/*.h)
kernel_objects = $(patsubst %,$(KERNELS)/obj/%.o,kernel $(1))

.PHONY: kernels
all: kernels
kernels: $(KERNEL_PROGRAMS)
product: $(PEAK)

$(KERNELS)/obj/%.o: kernels/%.c $(KERNEL_HEADERS) config.mk
	@mkdir -p $(@D)
	$(V)$(CC) $(KERNEL_CFLAGS) -c -o $@ $<

$(KERNEL_PROGRAMS) $(PEAK): $(KERNEL_HEADERS)
	@mkdir -p $(@D); echo "  CC $(@F)"
	$(V)$(KERNEL_CC) $(KERNEL_CFLAGS) -o $@ $(filter-out %.h,$^) $(KERNEL_LIBS) -lm

HEAT = $(call kernel_objects,stencil/heat)
$(KERNELS)/stencil-serial: kernels/stencil/serial.c $(HEAT)
$(KERNELS)/stencil-openmp: kernels/stencil/openmp.c $(HEAT)
$(KERNELS)/stencil-mpi $(KERNELS)/stencil-mpich: kernels/stencil/mpi.c kernels/ranks.c $(HEAT)
$(KERNELS)/stencil-openacc: kernels/stencil/openacc.c $(HEAT)
$(KERNELS)/stencil-cuda: kernels/stencil/cuda.cu $(HEAT)

PRODUCT = $(call kernel_objects,matmul/product matmul/loops)
$(KERNELS)/matmul: kernels/matmul/serial.c $(PRODUCT)
$(KERNELS)/matmul-blas: kernels/matmul/blas.c $(PRODUCT)
$(KERNELS)/matmul-mpi: kernels/matmul/mpi.c kernels/ranks.c $(PRODUCT)
$(KERNELS)/vector: kernels/vector.c $(call kernel_objects)
$(KERNELS)/records: kernels/records.c $(call kernel_objects)
$(KERNELS)/sparse: kernels/sparse/solve.c kernels/sparse/matrix.c $(call kernel_objects)
$(KERNELS)/loops: kernels/loops/main.c $(call kernel_objects,loops/pairs)

$(addprefix $(KERNELS)/,stencil-openmp vector sparse): KERNEL_CC = $(CC) $(OPENMP_CFLAGS)
$(KERNELS)/obj/loops/pairs.o: KERNEL_CFLAGS += -O2 -ftree-vectorize
$(KERNELS)/matmul-blas: KERNEL_LIBS = $(patsubst -I%,-isystem %,$(BLAS_CFLAGS)) $(BLAS_LIBS)
$(KERNELS)/%-mpi: KERNEL_CC = $(MPICC)
$(KERNELS)/%-mpich: KERNEL_CC = $(MPICH_CC)
$(KERNELS)/%-openacc: KERNEL_CC = $(OPENACC_CC)
$(KERNELS)/%-cuda: KERNEL_CC = $(NVCC)
$(KERNELS)/stencil-openacc $(KERNELS)/stencil-cuda: private KERNEL_CFLAGS = -I. -g -O3

# The program behind `profit calibrate`, with its loops built once for each instruction set.
PEAK_SETS_x86_64 = avx fma avx512
PEAK_SETS_aarch64 = sve256 sve512
PEAK_SETS = base $(PEAK_SETS_$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))))
PEAK_base = 16
PEAK_avx = 32 -mavx
PEAK_fma = 32 -mfma
PEAK_avx512 = 64 -mavx512f
PEAK_sve256 = 32 -march=armv8.2-a+sve -msve-vector-bits=256
PEAK_sve512 = 64 -march=armv8.2-a+sve -msve-vector-bits=512

$(PEAK): kernels/peak/main.c kernels/kernel.c $(PEAK_SETS:%=$(KERNELS)/obj/peak-%.o)
$(PEAK): KERNEL_CC = $(CC) $(OPENMP_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)

$(KERNELS)/obj/peak-%.o: kernels/peak/loops.c $(KERNEL_HEADERS) config.mk
	@mkdir -p $(@D)
	$(V)$(CC) $(KERNEL_CFLAGS) -O2 -fPIC -ffp-contract=fast -falign-loops=64 -DPEAK_SET=$* \
		-DPEAK_VECTOR_BYTES=$(PEAK_$*) -c -o $@ $<
