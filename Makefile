# make demo | test | test-apps | lint | bench | bench-apps | bench-sanitizer | cts | dist | test-dist | bundle.
# Each first installs the system packages that it lacks.

PREFIX ?= /usr/local
LIST ?= smoke
BACKEND ?= cpu
PIGLIT ?= /usr/lib/x86_64-linux-gnu/piglit
HEADER := vendor-headers/CL/cl_ext_ferricl.h
BUILT := target/release
FERRICL := $(BUILT)/ferricl
PYTHON_TOOLS := target/venv/bin
PYTEST := $(FERRICL) run -- $(PYTHON_TOOLS)/pytest -q -rs -p no:cacheprovider
# gdb finds the CPU's kernels by these symbols.
FOR_DEBUGGERS := -K __jit_debug_descriptor -K __jit_debug_register_code
EXAMPLES := $(patsubst examples/%.c,target/examples/%,$(wildcard examples/*.c))
GRAPHICS := target/examples/graphics/gl_window target/examples/graphics/vulkan
BENCHES := target/benches/pointers target/benches/sharing

.PHONY: build demo test test-apps lint bench bench-apps bench-sanitizer cts dist test-dist bundle install uninstall clean
.PHONY: setup setup-test setup-apps setup-dist
.NOTPARALLEL:

build: setup
	cargo build --release

demo: build target/examples/saxpy
	$(FERRICL) run -- target/examples/saxpy

test: export FERRICL_CACHE = off
test: export FERRICL_PASSES = verify
test: setup-test build $(EXAMPLES) $(GRAPHICS)
	TEST_AMD_TOO=1 TEST_ROCM=$${TEST_ROCM:-$(CURDIR)/target/rocm} cargo test --release
	$(FERRICL) run -- target/release/random-kernels run --seeds 0..400 --jobs $$(nproc)
	$(FERRICL) run -- target/release/random-kernels run --seeds 0..300 --jobs $$(nproc) --mode source --setting FERRICL_CPU_AS_GPU=1
	tests/hip/abi.py
	if [ -d target/rocm ]; then benches/amd_code.py $(FERRICL) target/rocm/lib/amdgcn/bitcode; \
	else echo "skipped the comparison with ROCm's code: its device libraries are not installed"; fi
	cargo run --release --example histogram
	for example in $(EXAMPLES); do $(FERRICL) run -- $$example || exit; done
	xvfb-run -a $(FERRICL) run -- target/examples/graphics/gl_window 10
	$(FERRICL) run -- target/examples/graphics/vulkan
	tests/cli.sh $(FERRICL) target/examples/saxpy
	$(PYTEST) -m 'not slow' tests/apps tests/capture tests/sanitizer
	$(FERRICL) run -- $(PYTHON_TOOLS)/python tests/field_cases.py
	tests/cts_runner.py
	rm -f target/piglit.jsonl
	if [ -d $(PIGLIT) ]; then $(FERRICL) run -- cts-subset/run.py $(PIGLIT) --list piglit --results target/piglit.jsonl; \
	else echo "skipped piglit: it is not installed"; fi

test-apps: setup-apps build
	$(PYTEST) tests/apps

lint: setup-test
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --release --workspace --all-targets -- -D warnings
	$(PYTHON_TOOLS)/ruff check --no-cache .
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy benches/*.py
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy --config-file benches/apps/mypy.ini benches/apps
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy cts-subset scripts cli/src/doctor

bench: setup-test build $(BENCHES)
	for bench in $(BENCHES); do $(FERRICL) run -- $$bench || exit; done
	benches/run $(FERRICL) $(PEERS)

bench-apps: setup-apps build
	SUITE=$(PYTHON_TOOLS)/python benches/run $(FERRICL) $(PEERS)

bench-sanitizer: setup-test build
	benches/sanitizer.py $(FERRICL) $(or $(DEVICE),cpu)

# The results add up in their file; delete that to start afresh.
cts: build
	$(if $(CTS_DIR),,$(error Name a build of the Khronos CTS: make cts CTS_DIR=DIR [LIST=full] [BACKEND=cuda]))
	$(FERRICL) run -- cts-subset/run.py $(CTS_DIR) --backend $(BACKEND) --list $(LIST) \
		--results target/cts-$(BACKEND).jsonl --junit target/cts-$(BACKEND).xml

dist: setup-dist
	scripts/dist

test-dist: setup-test dist target/examples/saxpy
	tests/packages.sh target/dist target/examples/saxpy

bundle: setup-test build $(EXAMPLES) target/benches/pointers
	scripts/bundle $(EXAMPLES)

# These copy what `make` has built, so that root need not build.
install:
	install -Ds $(FERRICL) $(DESTDIR)$(PREFIX)/bin/ferricl
	install -D -m644 $(BUILT)/libferricl.so $(DESTDIR)$(PREFIX)/lib/libferricl.so
	strip $(FOR_DEBUGGERS) $(DESTDIR)$(PREFIX)/lib/libferricl.so
	install -D -m644 $(HEADER) $(DESTDIR)$(PREFIX)/include/CL/$(notdir $(HEADER))
	install -D -m644 docs/ferricl.1 $(DESTDIR)$(PREFIX)/share/man/man1/ferricl.1
	install -D -m644 -t $(DESTDIR)$(PREFIX)/share/doc/ferricl README.md LICENSE
	install -D -m644 -t $(DESTDIR)$(PREFIX)/share/doc/ferricl/docs docs/*.md docs/*.svg
	install -d $(DESTDIR)/etc/OpenCL/vendors
	sed 's|^|$(PREFIX)/lib/|' icd/ferricl.icd >$(DESTDIR)/etc/OpenCL/vendors/ferricl.icd
	chmod 644 $(DESTDIR)/etc/OpenCL/vendors/ferricl.icd

uninstall:
	rm -f $(addprefix $(DESTDIR)$(PREFIX)/,bin/ferricl lib/libferricl.so include/CL/$(notdir $(HEADER)))
	rm -rf $(addprefix $(DESTDIR)$(PREFIX)/share/,man/man1/ferricl.1 doc/ferricl)
	rm -f $(DESTDIR)/etc/OpenCL/vendors/ferricl.icd

setup:
	@scripts/setup build

setup-test setup-apps setup-dist:
	@scripts/setup $(@:setup-%=%)

clean:
	rm -rf target bundle

target/examples/graphics/gl_window: LDLIBS = -lGL -lX11
target/examples/graphics/vulkan: LDLIBS = -lvulkan
target/benches/sharing: LDLIBS = -lEGL -lOpenGL -ldl
$(EXAMPLES) $(GRAPHICS) $(BENCHES): target/%: %.c $(wildcard examples/*.h benches/*.h) $(HEADER)
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror -Ivendor-headers $< -o $@ -lOpenCL $(LDLIBS)
