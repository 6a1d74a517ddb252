# SPDX-License-Identifier: GPL-2.0-only
# T names tests, K kernels, F files to lint and B parts of the benchmark.

.PHONY: test test-all captures lint bench

test_arguments = $(addprefix -k ,$(K)) $(foreach name,$(T),'$(name)')

test:
	@tests/run $(test_arguments)

test-all:
	@tests/run -a $(test_arguments)

captures:
	@KEEP_CAPTURES=1 tests/run -a -k 6.12 $(or $(strip $(test_arguments)),'causes-*' 'check-*')

lint:
	@tests/lint $(F)

bench:
	@tests/run -b $(addprefix -k ,$(K)) $(B)
