//! How a pointer to an LLVM object is held in Rust, and how it crosses the bridge.

use std::{slice, str};

/// Declares a handle: a non-null pointer that `cpp/handles.h` defines under the name `$cpp`.
///
/// Handles have no order, because an order by address would make the output vary between runs.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident = $cpp:literal $(, $maybe:ident = $cpp_maybe:literal)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub(in crate::llvm) std::ptr::NonNull<std::ffi::c_void>);

        // SAFETY: both sides are one pointer.
        unsafe impl cxx::ExternType for $name {
            type Id = cxx::type_id!($cpp);
            type Kind = cxx::kind::Trivial;
        }

        #[allow(dead_code, reason = "only some handles meet the C API")]
        impl $name {
            /// Wraps a result of the C API that may be null.
            pub(in crate::llvm) fn from_nullable<T>(pointer: *mut T) -> Option<Self> {
                std::ptr::NonNull::new(pointer.cast()).map(Self)
            }

            /// Wraps a result of the C API that is never null.
            #[track_caller]
            pub(in crate::llvm) fn from_raw<T>(pointer: *mut T) -> Self {
                Self::from_nullable(pointer).expect("LLVM gave a null pointer")
            }

            pub(in crate::llvm) fn raw<T>(self) -> *mut T {
                self.0.as_ptr().cast()
            }
        }

        $(
            /// The form in which a handle that may be null crosses the bridge.
            #[derive(Clone, Copy)]
            #[repr(transparent)]
            pub struct $maybe(pub(in crate::llvm) Option<$name>);

            // SAFETY: both sides are one pointer, and `None` is null.
            unsafe impl cxx::ExternType for $maybe {
                type Id = cxx::type_id!($cpp_maybe);
                type Kind = cxx::kind::Trivial;
            }
        )?
    };
}
pub(super) use handle;

/// Lets the C API read a slice of handles as an array of its own references.
pub(super) fn raw_array<H, T>(handles: &[H]) -> *mut *mut T {
    const { assert!(size_of::<H>() == size_of::<*mut T>()) };
    handles.as_ptr().cast_mut().cast()
}

/// Copies text out of LLVM, where a name may hold any bytes.
///
/// # Safety
/// `data` is null, or points to `length` bytes.
pub(super) unsafe fn copy_text(data: *const std::ffi::c_char, length: usize) -> String {
    if data.is_null() {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(data.cast(), length) }).into_owned()
}

/// Views a name from one of LLVM's own tables.
pub(super) fn table_name(bytes: &'static [u8]) -> &'static str {
    // SAFETY: opcodes and intrinsics have ASCII names.
    unsafe { str::from_utf8_unchecked(bytes) }
}
