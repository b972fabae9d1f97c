CFLAGS = -O2 -gline-tables-only -flto=thin $(shell pkg-config --cflags geppasses-lto)
LDFLAGS = -O2 -flto=thin -Rpass=rust-polyopt $(shell pkg-config --libs geppasses-lto)

main: main.o kernel.o
