//! Safe Rust over isl, the integer set library.
//!
//! Methods keep isl's names, less the type's prefix, so its manual describes them. All borrow their
//! operands. An operation that fails, or exceeds the [`Ctx`]'s budget, gives an invalid object, and
//! so does every operation on that. Nothing can be learnt from one: each query returns a [`Result`].
//!
//! Debian's libLLVM exports a copy of isl with faster integers, which the dynamic linker prefers to
//! the system's. Objects must not cross between the two, so only functions that both export may be
//! bound here; `test/isl/one-library.test` checks that.

mod affine;
pub mod ast;
mod binding;
mod linear;
mod schedule;
mod sets;

use std::rc::Rc;

pub use binding::Object;
use binding::{FromIsl, ToIsl, bind, lists, objects};
pub use linear::{Condition, Linear};

#[allow(non_camel_case_types, non_upper_case_globals, dead_code, clippy::upper_case_acronyms)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/isl.rs"));
}

objects! {
    Val val, Id id, Space space, Aff aff, PwAff pw_aff, MultiAff multi_aff, MultiVal multi_val,
    PwMultiAff pw_multi_aff, MultiPwAff multi_pw_aff, UnionPwAff union_pw_aff, Point point,
    UnionPwMultiAff union_pw_multi_aff, MultiUnionPwAff multi_union_pw_aff, BasicSet basic_set,
    BasicMap basic_map, Set set, Map map, UnionSet union_set, UnionMap union_map,
    UnionAccessInfo union_access_info, UnionFlow union_flow, Schedule schedule,
    ScheduleNode schedule_node, ScheduleConstraints schedule_constraints, AstNode ast_node,
    AstExpr ast_expr;
    unprintable: LocalSpace local_space, Constraint constraint, AstBuild ast_build
}

lists! {
    Aff aff, PwAff pw_aff, Constraint constraint, BasicSet basic_set, BasicMap basic_map, Set set,
    Map map, UnionSet union_set, AstNode ast_node
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The context's budget of operations is spent.
    Budget,
    /// isl refused an operation, or its answer has no form that the caller can take.
    Failed,
}

pub type Result<T> = std::result::Result<T, Error>;

/// A kind of dimension. A set's own dimensions are `Dim::Set`, which is `Dim::Out`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dim {
    Param,
    In,
    Out,
    Set,
    Div,
}

/// How the AST generator treats a band's member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopType {
    Atomic,
    Unroll,
    Separate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Band,
    Domain,
    Filter,
    Leaf,
    Mark,
    Sequence,
    Set,
    Other,
}

/// The arena of a family of objects, which keep it alive. Objects of two contexts must not meet.
#[derive(Clone)]
pub struct Ctx(Rc<OwnedCtx>);

struct OwnedCtx(*mut sys::isl_ctx);

impl Drop for OwnedCtx {
    fn drop(&mut self) {
        unsafe { sys::isl_ctx_free(self.0) }
    }
}

impl Ctx {
    /// A context that fails after `budget` operations: allocations and simplex pivots.
    pub fn new(budget: u64) -> Ctx {
        let ctx = Ctx(Rc::new(OwnedCtx(unsafe { sys::isl_ctx_alloc() })));
        assert!(!ctx.raw().is_null(), "out of memory");
        unsafe { sys::isl_options_set_on_error(ctx.raw(), sys::ISL_ON_ERROR_CONTINUE as _) };
        ctx.set_budget(budget);
        ctx
    }

    /// Forgets any error, and allows `budget` operations from now.
    pub fn set_budget(&self, budget: u64) {
        unsafe {
            sys::isl_ctx_reset_error(self.raw());
            sys::isl_ctx_reset_operations(self.raw());
            sys::isl_ctx_set_max_operations(self.raw(), budget.max(1) as _);
        }
    }

    /// Whether everything has succeeded since the budget was set.
    pub fn check(&self) -> Result<()> {
        match unsafe { sys::isl_ctx_last_error(self.raw()) } {
            sys::isl_error_none => Ok(()),
            _ => Err(self.error()),
        }
    }

    /// Names are equal if their texts are.
    pub fn id(&self, name: &str) -> Id {
        let name = binding::c_string(name);
        unsafe {
            Id::from_isl(sys::isl_id_alloc(self.raw(), name.as_ptr(), std::ptr::null_mut()), self)
        }
    }

    pub fn val(&self, value: i128) -> Val {
        let magnitude = value.unsigned_abs();
        let chunks = [magnitude as u64, (magnitude >> 64) as u64];
        unsafe {
            let raw = match i64::try_from(value) {
                Ok(small) => return Val::int_from_si(self, small),
                Err(_) => sys::isl_val_int_from_chunks(self.raw(), 2, 8, chunks.as_ptr().cast()),
            };
            Val::from_isl(if value < 0 { sys::isl_val_neg(raw) } else { raw }, self)
        }
    }

    fn raw(&self) -> *mut sys::isl_ctx {
        self.0.0
    }

    fn error(&self) -> Error {
        // Later failures overwrite the quota error, but a spent budget refuses any allocation.
        if Val::int_from_si(self, 0).is_valid() { Error::Failed } else { Error::Budget }
    }
}

macro_rules! options {
    ($($name:ident),*) => { pastey::paste! { impl Ctx { $(
        pub fn [<set_ $name>](&self, value: i32) {
            unsafe { sys::[<isl_options_set_ $name>](self.raw(), value) };
        }
    )* } } };
}

options! {
    schedule_max_coefficient, schedule_max_constant_term, schedule_maximize_band_depth,
    schedule_maximize_coincidence, schedule_outer_coincidence, schedule_serialize_sccs,
    schedule_whole_component, schedule_treat_coalescing, tile_scale_tile_loops,
    tile_shift_point_loops, ast_build_atomic_upper_bound, ast_build_detect_min_max,
    ast_build_exploit_nested_bounds, ast_build_group_coscheduled
}

impl Val {
    /// Fails for a fraction, an infinity and whatever is too large.
    pub fn to_i128(&self) -> Result<i128> {
        let mut chunks = [0u64; 2];
        if !self.is_int()?
            || !(0..=2).contains(&unsafe { sys::isl_val_n_abs_num_chunks(self.raw, 8) })
        {
            return Err(Error::Failed);
        }
        unsafe { sys::isl_val_get_abs_num_chunks(self.raw, 8, chunks.as_mut_ptr().cast()) };
        let magnitude = u128::from(chunks[1]) << 64 | u128::from(chunks[0]);
        let magnitude = i128::try_from(magnitude).map_err(|_| Error::Failed)?;
        Ok(if self.is_neg()? { -magnitude } else { magnitude })
    }

    pub fn to_i64(&self) -> Result<i64> {
        self.to_i128()?.try_into().map_err(|_| Error::Failed)
    }
}

impl PwAff {
    /// Each affine piece, after the set on which it holds.
    pub fn pieces(&self) -> Result<Vec<(Set, Aff)>> {
        type Found = (Ctx, Vec<(Set, Aff)>);
        unsafe extern "C" fn add(
            set: *mut sys::isl_set,
            aff: *mut sys::isl_aff,
            found: *mut std::ffi::c_void,
        ) -> sys::isl_stat {
            let (ctx, pieces) = unsafe { &mut *found.cast::<Found>() };
            pieces.push(unsafe { (Set::from_isl(set, ctx), Aff::from_isl(aff, ctx)) });
            sys::isl_stat_ok
        }
        let mut found: Found = (self.ctx.clone(), Vec::new());
        match unsafe { sys::isl_pw_aff_foreach_piece(self.raw, Some(add), (&raw mut found).cast()) }
        {
            sys::isl_stat_ok => Ok(found.1),
            _ => Err(self.ctx.error()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spent_budget_fails_every_query() {
        let ctx = Ctx::new(100_000);
        let set = Set::read_from_str(&ctx, "[n] -> { [i, j] : 0 <= j < i < n }");
        assert_eq!(set.is_empty(), Ok(false));
        ctx.set_budget(3);
        assert_eq!(set.lexmax().is_empty(), Err(Error::Budget));
        assert_eq!(ctx.check(), Err(Error::Budget));
    }

    #[test]
    fn wide_numbers_survive() {
        let ctx = Ctx::new(1000);
        for value in [0, -1, 1 << 64, -(1 << 100) - 7] {
            assert_eq!(ctx.val(value).to_i128(), Ok(value));
        }
    }
}
