# make demo | test | lint | bench | bundle. Each first installs the system packages that it lacks.

FERRICL := target/release/ferricl
PYTHON_TOOLS := target/venv/bin
EXAMPLES := $(patsubst examples/%.c,target/examples/%,$(wildcard examples/*.c))

.PHONY: build demo test lint bench bundle setup setup-test clean
.NOTPARALLEL:

build: setup
	cargo build --release

demo: build target/examples/saxpy
	$(FERRICL) run -- target/examples/saxpy

test: export FERRICL_CACHE = off
test: setup-test build $(EXAMPLES)
	cargo test --release
	cargo run --release --example histogram
	for example in $(EXAMPLES); do $(FERRICL) run -- $$example || exit; done
	tests/cli.sh $(FERRICL)
	$(FERRICL) run -- tests/programs.sh
	$(FERRICL) run -- $(PYTHON_TOOLS)/python tests/field_cases.py

lint: setup-test
	cargo fmt --all --check
	cargo clippy --release --workspace --all-targets -- -D warnings
	$(PYTHON_TOOLS)/ruff check --no-cache .
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy benches

bench: setup-test build
	benches/run $(FERRICL) $(PEERS)

bundle: setup-test build $(EXAMPLES)
	scripts/bundle $(EXAMPLES)

setup:
	@scripts/setup build

setup-test:
	@scripts/setup test

clean:
	rm -rf target bundle

target/examples/%: examples/%.c $(wildcard examples/*.h)
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror $< -o $@ -lOpenCL
