# `make c`, `make go` and `make python` each call geometry.vp from that language. What they build goes in out/.
VIPER = viper

.PHONY: all c go python
all: c go python

c: out/c/caller
	out/c/caller

out/c/caller: caller.c geometry.vp
	$(VIPER) build geometry.vp --release --emit lib -o out/c/libgeometry.a
	$(VIPER) bindgen geometry.vp --lang c -o out/c/geometry.h
	$(CC) -Wall -Wextra -Werror -I out/c caller.c out/c/libgeometry.a -lm -o $@

go: out/go/caller
	out/go/caller

out/go/caller: caller.go geometry.vp
	$(VIPER) build geometry.vp --release --emit lib -o out/go/geometry/libgeometry.a
	$(VIPER) bindgen geometry.vp --lang go -o out/go/geometry/geometry.go
	cp caller.go out/go
	rm -f $@ # Go does not notice a changed library, and would not link again
	cd out/go && { test -f go.mod || go mod init caller; } && go build caller.go

python: out/python/geometry.py
	PYTHONPATH=out/python python3 caller.py

out/python/geometry.py: geometry.vp
	$(VIPER) build geometry.vp --release --emit shared -o out/python/libgeometry.so
	$(VIPER) bindgen geometry.vp --lang python -o $@
