//! The macros that declare isl's types and functions, and the conversions behind them.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_uint};

use super::{Ctx, Dim, Error, LoopType, NodeKind, Result, sys};

/// Whatever belongs to a context.
pub trait Object {
    fn ctx(&self) -> &Ctx;
}

impl Object for Ctx {
    fn ctx(&self) -> &Ctx {
        self
    }
}

/// An argument, as the C type `Raw`.
pub(super) trait ToIsl<Raw> {
    /// For a parameter that isl consumes, if `takes`, or else only reads.
    fn to_isl(&self, ctx: &Ctx, takes: bool, texts: &mut Vec<CString>) -> Raw;
}

/// A result, from the C type `Raw`.
pub(super) trait FromIsl<Raw> {
    /// # Safety
    /// `raw` is what a function of `ctx` returned, and nothing else owns it.
    unsafe fn from_isl(raw: Raw, ctx: &Ctx) -> Self;
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

macro_rules! arguments {
    ($($rust:ty => $raw:ty, |$value:ident, $ctx:pat_param| $body:expr;)*) => { $(
        impl ToIsl<$raw> for $rust {
            fn to_isl(&self, $ctx: &Ctx, _: bool, _: &mut Vec<CString>) -> $raw {
                let $value = *self;
                $body
            }
        }
    )* };
}

arguments! {
    usize => c_int, |n, _| n.try_into().unwrap_or(c_int::MAX);
    usize => c_uint, |n, _| n.try_into().unwrap_or(c_uint::MAX);
    i32 => c_int, |n, _| n;
    i64 => c_long, |n, _| n;
    i128 => *mut sys::isl_val, |n, ctx| unsafe { sys::isl_val_copy(ctx.val(n).raw) };
    &Ctx => *mut sys::isl_ctx, |ctx, _| ctx.raw();
    Dim => sys::isl_dim_type, |dim, _| match dim {
        Dim::Param => sys::isl_dim_param,
        Dim::In => sys::isl_dim_in,
        Dim::Out | Dim::Set => sys::isl_dim_out,
        Dim::Div => sys::isl_dim_div,
    };
    LoopType => sys::isl_ast_loop_type, |kind, _| match kind {
        LoopType::Atomic => sys::isl_ast_loop_atomic,
        LoopType::Unroll => sys::isl_ast_loop_unroll,
        LoopType::Separate => sys::isl_ast_loop_separate,
    };
}

impl ToIsl<*const c_char> for &str {
    fn to_isl(&self, _: &Ctx, _: bool, texts: &mut Vec<CString>) -> *const c_char {
        texts.push(c_string(self));
        texts[texts.len() - 1].as_ptr()
    }
}

impl FromIsl<c_int> for Result<usize> {
    unsafe fn from_isl(raw: c_int, ctx: &Ctx) -> Self {
        raw.try_into().map_err(|_| ctx.error())
    }
}

impl FromIsl<c_int> for Result<bool> {
    unsafe fn from_isl(raw: c_int, ctx: &Ctx) -> Self {
        if raw < 0 { Err(ctx.error()) } else { Ok(raw > 0) }
    }
}

/// A position, if there is one.
impl FromIsl<c_int> for Option<usize> {
    unsafe fn from_isl(raw: c_int, _: &Ctx) -> Self {
        raw.try_into().ok()
    }
}

impl FromIsl<*const c_char> for Result<String> {
    unsafe fn from_isl(raw: *const c_char, ctx: &Ctx) -> Self {
        if raw.is_null() {
            return Err(ctx.error());
        }
        Ok(unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned())
    }
}

impl FromIsl<*mut c_char> for Result<String> {
    unsafe fn from_isl(raw: *mut c_char, ctx: &Ctx) -> Self {
        unsafe {
            let text = Self::from_isl(raw.cast_const(), ctx);
            sys::free(raw.cast());
            text
        }
    }
}

impl FromIsl<sys::isl_schedule_node_type> for Result<NodeKind> {
    unsafe fn from_isl(raw: sys::isl_schedule_node_type, _: &Ctx) -> Self {
        Ok(match raw {
            sys::isl_schedule_node_error => return Err(Error::Failed),
            sys::isl_schedule_node_band => NodeKind::Band,
            sys::isl_schedule_node_domain => NodeKind::Domain,
            sys::isl_schedule_node_filter => NodeKind::Filter,
            sys::isl_schedule_node_leaf => NodeKind::Leaf,
            sys::isl_schedule_node_mark => NodeKind::Mark,
            sys::isl_schedule_node_sequence => NodeKind::Sequence,
            sys::isl_schedule_node_set => NodeKind::Set,
            _ => NodeKind::Other,
        })
    }
}

/// Declares reference-counted types, each by its Rust name and its name in isl.
macro_rules! objects {
    ($($name:ident $c:ident),*; unprintable: $($other:ident $other_c:ident),*) => {
        $(objects!(@type $name $c); objects!(@print $name $c);)*
        $(objects!(@type $other $other_c);)*
    };
    (@type $name:ident $c:ident) => { pastey::paste! {
        pub struct $name {
            raw: *mut sys::[<isl_ $c>],
            ctx: Ctx,
        }

        impl $name {
            /// Whether the operations that made it succeeded.
            pub fn is_valid(&self) -> bool {
                !self.raw.is_null()
            }
        }

        impl Object for $name {
            fn ctx(&self) -> &Ctx {
                &self.ctx
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                unsafe { Self::from_isl(sys::[<isl_ $c _copy>](self.raw), &self.ctx) }
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                unsafe { sys::[<isl_ $c _free>](self.raw) };
            }
        }

        impl ToIsl<*mut sys::[<isl_ $c>]> for &$name {
            fn to_isl(&self, ctx: &Ctx, takes: bool, _: &mut Vec<std::ffi::CString>) -> *mut sys::[<isl_ $c>] {
                assert!(ctx.raw() == self.ctx.raw(), "objects of two isl contexts met");
                if takes { unsafe { sys::[<isl_ $c _copy>](self.raw) } } else { self.raw }
            }
        }

        impl FromIsl<*mut sys::[<isl_ $c>]> for $name {
            unsafe fn from_isl(raw: *mut sys::[<isl_ $c>], ctx: &Ctx) -> Self {
                $name { raw, ctx: ctx.clone() }
            }
        }
    } };
    (@print $name:ident $c:ident) => { pastey::paste! {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                let text: Result<String> =
                    unsafe { FromIsl::from_isl(sys::[<isl_ $c _to_str>](self.raw), &self.ctx) };
                f.write_str(text.as_deref().unwrap_or("invalid"))
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    } };
}
pub(super) use objects;

/// Lets slices stand for the lists that isl consumes, and vectors for those that it returns.
macro_rules! lists {
    ($($name:ident $c:ident),*) => { pastey::paste! { $(
        impl ToIsl<*mut sys::[<isl_ $c _list>]> for &[$name] {
            fn to_isl(&self, ctx: &Ctx, _: bool, texts: &mut Vec<std::ffi::CString>) -> *mut sys::[<isl_ $c _list>] {
                let empty = unsafe { sys::[<isl_ $c _list_alloc>](ctx.raw(), self.len() as _) };
                self.iter().fold(empty, |list, item| unsafe {
                    sys::[<isl_ $c _list_add>](list, item.to_isl(ctx, true, texts))
                })
            }
        }

        impl FromIsl<*mut sys::[<isl_ $c _list>]> for Result<Vec<$name>> {
            unsafe fn from_isl(list: *mut sys::[<isl_ $c _list>], ctx: &Ctx) -> Self {
                if list.is_null() {
                    return Err(ctx.error());
                }
                unsafe {
                    let item = |at| $name::from_isl(sys::[<isl_ $c _list_get_at>](list, at), ctx);
                    let items = (0..sys::[<isl_ $c _list_size>](list)).map(item).collect();
                    sys::[<isl_ $c _list_free>](list);
                    Ok(items)
                }
            }
        }
    )* } };
}
pub(super) use lists;

/// Binds functions of one type. The first word of each says what isl's header says of ownership:
///
/// - `take`: a method that consumes all its objects (`__isl_take`), which are copied for it;
/// - `keep`: a method that consumes none (`__isl_keep`);
/// - `lend`: a method that keeps its receiver and consumes the rest;
/// - `new`: a constructor, which consumes all.
macro_rules! bind {
    ($name:ident, $c:ident: $($mode:ident $function:ident $params:tt -> $result:ty;)*) => {
        #[allow(clippy::wrong_self_convention, reason = "the names are isl's")]
        impl $name {
            $(bind!(@$mode $c $function $params $result);)*
        }
    };
    (@take $($rest:tt)*) => { bind!(@method true true $($rest)*); };
    (@keep $($rest:tt)*) => { bind!(@method false false $($rest)*); };
    (@lend $($rest:tt)*) => { bind!(@method false true $($rest)*); };
    (@method $takes_self:tt $takes:tt $c:ident $function:ident ($($arg:ident: $type:ty),*) $result:ty) => {
        pub fn $function(&self, $($arg: $type),*) -> $result {
            let (ctx, texts) = (&self.ctx, &mut Vec::new());
            unsafe {
                let raw = pastey::paste!(sys::[<isl_ $c _ $function>])(
                    self.to_isl(ctx, $takes_self, texts),
                    $($arg.to_isl(ctx, $takes, texts)),*
                );
                FromIsl::from_isl(raw, ctx)
            }
        }
    };
    (@new $c:ident $function:ident ($first:ident: $first_type:ty $(, $arg:ident: $type:ty)*) $result:ty) => {
        pub fn $function($first: $first_type, $($arg: $type),*) -> $result {
            let (ctx, texts) = ($first.ctx(), &mut Vec::new());
            unsafe {
                let raw = pastey::paste!(sys::[<isl_ $c _ $function>])(
                    $first.to_isl(ctx, true, texts),
                    $($arg.to_isl(ctx, true, texts)),*
                );
                FromIsl::from_isl(raw, ctx)
            }
        }
    };
}
pub(super) use bind;
