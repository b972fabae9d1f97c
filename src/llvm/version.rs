//! Telling a host of another version that it cannot use the plugin.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

const MAJOR: &str = "22";

/// Ends the process, with one line, unless it holds the LLVM that the plugin was built for.
pub fn require_our_version() {
    let host = host_version();
    if host.as_ref().is_some_and(|version| version.split('.').next() == Some(MAJOR)) {
        return;
    }
    let host = host.map_or("does not export LLVM".into(), |version| format!("is LLVM {version}"));
    eprintln!("geppasses: this plugin was built for LLVM {MAJOR}, but its host {host}");
    // SAFETY: it has no preconditions. Unlike `exit`, it runs no handler under the loader's lock.
    unsafe { libc::_exit(1) }
}

fn host_version() -> Option<String> {
    type Numbers = extern "C" fn(&mut u32, &mut u32, &mut u32);
    type Text = extern "C" fn() -> *const c_char;
    if let Some(function) = look_up(c"LLVMGetVersion") {
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: that is its type in the C API, which has had it since LLVM 16.
        let function = unsafe { transmute::<*mut c_void, Numbers>(function) };
        function(&mut major, &mut minor, &mut patch);
        return Some(format!("{major}.{minor}.{patch}"));
    }
    let function = look_up(c"_ZN4llvm16LTOCodeGenerator16getVersionStringEv")?;
    // SAFETY: the name fixes its type. It returns a literal, such as "LLVM version 14.0.6".
    let text = unsafe { CStr::from_ptr(transmute::<*mut c_void, Text>(function)()) };
    text.to_string_lossy().split(' ').nth(2).map(String::from)
}

fn look_up(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name ends in a NUL.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|found| !found.is_null())
}
