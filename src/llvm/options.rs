//! Options on LLVM's command line, which `-mllvm` reaches.

pub(super) use ffi::option_is_given;

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("options.h");
        fn option_register(name: &'static str, help: &'static str);
        fn option_values(name: &str) -> Vec<String>;
        fn option_is_given(name: &str) -> bool;
    }
}

/// Registers `-NAME` and `-NAME=VALUE`, for the life of the process.
pub fn register_option(name: String, help: &'static str) {
    ffi::option_register(name.leak(), help);
}

/// The value of each use of a registered option, in order. A bare `-NAME` gives an empty one.
pub fn option_values(name: &str) -> Vec<String> {
    ffi::option_values(name)
}
