project('app', 'c')
executable('app', 'main.c', 'kernel.c', c_args: '-Rpass=rust-polyopt', dependencies: dependency('geppasses'))
