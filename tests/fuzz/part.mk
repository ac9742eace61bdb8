$(BUILD)/fuzz_part: $(call objects,$(filter-out store/rows.c store/metrics.c,\
	$(wildcard store/*.c store/merge/*.c)) common/plain.c launch/append.c launch/nfs.c)
