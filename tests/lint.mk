# `make lint` runs every static check. `make tidy FILES="a.c b.c"` runs clang-tidy on some files.
tracked = $(shell find $(FOLDERS) spank kernels tests etc .ci -type f \( $(1) \) 2>/dev/null)
FILES = $(call tracked,-name '*.c')
SCRIPTS = $(call tracked,-name '*.bats' -o -name '*.bash' -o -name '*.sh' -o -perm -u+x ! -name rules)
TIDY_FLAGS = -std=c11 -fopenmp $(WARNINGS:-Wno-format-truncation=) -Wno-format-nonliteral \
	$(ALL_CPPFLAGS) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I ompi-c openblas))
TIDY_FLAGS += -idirafter $(shell gcc -print-file-name=include)
# The analyser's default budget for a function takes ten times as long and finds little more.
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint format-check tidy shellcheck include-check
lint: format-check shellcheck include-check tidy

format-check:
	$(V)clang-format --dry-run --Werror $(call tracked,-name '*.[ch]' -o -name '*.cu')

tidy: $(addprefix tidy/,$(filter %.c,$(FILES)))
tidy/%: %
	$(V)found=$$(clang-tidy --quiet $< -- $(TIDY_FLAGS) 2>&1) || { echo "$$found"; exit 1; }

shellcheck:
	$(V)shellcheck $(SCRIPTS)

include-check:
	$(V)tests/check-includes.sh
