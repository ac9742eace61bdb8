# Remakes docs/examples/ and docs/first-page.png. Needs root, and an idle machine.
.PHONY: examples
examples: testable $(BUILD)/bench/simulate
	$(V)PROFIT_BUILD=$(abspath $(BUILD)) tests/pdf/examples
