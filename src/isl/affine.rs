//! Numbers, names, spaces and affine functions.

use super::*;

bind! { Val, val:
    new int_from_si(ctx: &Ctx, i: i64) -> Val;
    keep is_int() -> Result<bool>;
    keep is_zero() -> Result<bool>;
    keep is_infty() -> Result<bool>;
    keep is_neginfty() -> Result<bool>;
    keep is_nan() -> Result<bool>;
    keep is_neg() -> Result<bool>;
    keep is_pos() -> Result<bool>;
}

bind! { Id, id:
    keep get_name() -> Result<String>;
}

bind! { Space, space:
    new params_alloc(ctx: &Ctx, nparam: usize) -> Space;
    new set_alloc(ctx: &Ctx, nparam: usize, dim: usize) -> Space;
    new alloc(ctx: &Ctx, nparam: usize, n_in: usize, n_out: usize) -> Space;
    keep dim(kind: Dim) -> Result<usize>;
    take params() -> Space;
    take set_from_params() -> Space;
    take map_from_set() -> Space;
    take map_from_domain_and_range(range: &Space) -> Space;
    take domain() -> Space;
    take range() -> Space;
    take wrap() -> Space;
    take unwrap() -> Space;
    take reverse() -> Space;
    take add_dims(kind: Dim, n: usize) -> Space;
    take drop_dims(kind: Dim, first: usize, num: usize) -> Space;
    take add_param_id(id: &Id) -> Space;
    take set_dim_id(kind: Dim, pos: usize, id: &Id) -> Space;
    keep get_dim_id(kind: Dim, pos: usize) -> Id;
    take set_tuple_id(kind: Dim, id: &Id) -> Space;
    keep get_tuple_id(kind: Dim) -> Id;
    keep has_tuple_id(kind: Dim) -> Result<bool>;
    keep get_tuple_name(kind: Dim) -> Result<String>;
    take reset_tuple_id(kind: Dim) -> Space;
    keep find_dim_by_id(kind: Dim, id: &Id) -> Option<usize>;
    take align_params(space2: &Space) -> Space;
    keep is_equal(space2: &Space) -> Result<bool>;
    take from_domain() -> Space;
}

bind! { LocalSpace, local_space:
    new from_space(space: &Space) -> LocalSpace;
}

bind! { Aff, aff:
    new read_from_str(ctx: &Ctx, text: &str) -> Aff;
    new zero_on_domain(ls: &LocalSpace) -> Aff;
    new val_on_domain(ls: &LocalSpace, val: i128) -> Aff;
    new var_on_domain(ls: &LocalSpace, kind: Dim, pos: usize) -> Aff;
    new param_on_domain_space_id(space: &Space, id: &Id) -> Aff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_space() -> Space;
    keep get_domain_space() -> Space;
    keep get_dim_name(kind: Dim, pos: usize) -> Result<String>;
    keep get_constant_val() -> Val;
    keep get_coefficient_val(kind: Dim, pos: usize) -> Val;
    keep get_denominator_val() -> Val;
    keep get_div(pos: usize) -> Aff;
    take set_constant_si(v: i32) -> Aff;
    take set_constant_val(v: i128) -> Aff;
    take set_coefficient_si(kind: Dim, pos: usize, v: i32) -> Aff;
    take set_coefficient_val(kind: Dim, pos: usize, v: i128) -> Aff;
    take add_constant_si(v: i32) -> Aff;
    take add_constant_val(v: i128) -> Aff;
    take add_coefficient_si(kind: Dim, pos: usize, v: i32) -> Aff;
    take add(aff2: &Aff) -> Aff;
    take sub(aff2: &Aff) -> Aff;
    take neg() -> Aff;
    take mul(aff2: &Aff) -> Aff;
    take scale_val(v: i128) -> Aff;
    take scale_down_val(v: i128) -> Aff;
    take floor() -> Aff;
    take ceil() -> Aff;
    take mod_val(modulus: i128) -> Aff;
    keep is_cst() -> Result<bool>;
    keep involves_dims(kind: Dim, first: usize, n: usize) -> Result<bool>;
    keep plain_is_equal(aff2: &Aff) -> Result<bool>;
    take pullback_multi_aff(ma: &MultiAff) -> Aff;
    take align_params(model: &Space) -> Aff;
    take ge_set(aff2: &Aff) -> Set;
    take le_set(aff2: &Aff) -> Set;
    take lt_set(aff2: &Aff) -> Set;
    take gt_set(aff2: &Aff) -> Set;
    take eq_set(aff2: &Aff) -> Set;
    take ne_set(aff2: &Aff) -> Set;
    take ge_basic_set(aff2: &Aff) -> BasicSet;
    take le_basic_set(aff2: &Aff) -> BasicSet;
    take eq_basic_set(aff2: &Aff) -> BasicSet;
    take gist(context: &Set) -> Aff;
}

bind! { PwAff, pw_aff:
    new read_from_str(ctx: &Ctx, text: &str) -> PwAff;
    new from_aff(aff: &Aff) -> PwAff;
    new var_on_domain(ls: &LocalSpace, kind: Dim, pos: usize) -> PwAff;
    new val_on_domain(domain: &Set, v: i128) -> PwAff;
    new param_on_domain_id(domain: &Set, id: &Id) -> PwAff;
    new zero_on_domain(ls: &LocalSpace) -> PwAff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_space() -> Space;
    keep get_domain_space() -> Space;
    take domain() -> Set;
    take add(pwaff2: &PwAff) -> PwAff;
    take sub(pwaff2: &PwAff) -> PwAff;
    take neg() -> PwAff;
    take mul(pwaff2: &PwAff) -> PwAff;
    take min(pwaff2: &PwAff) -> PwAff;
    take max(pwaff2: &PwAff) -> PwAff;
    take union_add(pwaff2: &PwAff) -> PwAff;
    take union_min(pwaff2: &PwAff) -> PwAff;
    take union_max(pwaff2: &PwAff) -> PwAff;
    take scale_val(v: i128) -> PwAff;
    take scale_down_val(f: i128) -> PwAff;
    take add_constant_val(v: i128) -> PwAff;
    take floor() -> PwAff;
    take ceil() -> PwAff;
    take mod_val(modulus: i128) -> PwAff;
    take tdiv_q(pa2: &PwAff) -> PwAff;
    take tdiv_r(pa2: &PwAff) -> PwAff;
    take cond(pwaff_true: &PwAff, pwaff_false: &PwAff) -> PwAff;
    keep is_cst() -> Result<bool>;
    keep isa_aff() -> Result<bool>;
    take as_aff() -> Aff;
    keep n_piece() -> Result<usize>;
    keep involves_dims(kind: Dim, first: usize, n: usize) -> Result<bool>;
    keep involves_nan() -> Result<bool>;
    keep is_equal(pa2: &PwAff) -> Result<bool>;
    keep plain_is_equal(pwaff2: &PwAff) -> Result<bool>;
    take intersect_domain(set: &Set) -> PwAff;
    take intersect_params(set: &Set) -> PwAff;
    take gist(context: &Set) -> PwAff;
    take gist_params(context: &Set) -> PwAff;
    take coalesce() -> PwAff;
    take align_params(model: &Space) -> PwAff;
    take add_dims(kind: Dim, n: usize) -> PwAff;
    take insert_dims(kind: Dim, first: usize, n: usize) -> PwAff;
    take drop_dims(kind: Dim, first: usize, n: usize) -> PwAff;
    take set_tuple_id(kind: Dim, id: &Id) -> PwAff;
    take pullback_multi_aff(ma: &MultiAff) -> PwAff;
    take pullback_pw_multi_aff(pma: &PwMultiAff) -> PwAff;
    take ge_set(pwaff2: &PwAff) -> Set;
    take le_set(pwaff2: &PwAff) -> Set;
    take lt_set(pwaff2: &PwAff) -> Set;
    take gt_set(pwaff2: &PwAff) -> Set;
    take eq_set(pwaff2: &PwAff) -> Set;
    take ne_set(pwaff2: &PwAff) -> Set;
    take nonneg_set() -> Set;
    take zero_set() -> Set;
    take non_zero_set() -> Set;
    take min_val() -> Val;
    take max_val() -> Val;
    take project_domain_on_params() -> PwAff;
}

bind! { MultiAff, multi_aff:
    new read_from_str(ctx: &Ctx, text: &str) -> MultiAff;
    new zero(space: &Space) -> MultiAff;
    new identity(space: &Space) -> MultiAff;
    new from_aff(aff: &Aff) -> MultiAff;
    new from_aff_list(space: &Space, list: &[Aff]) -> MultiAff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_space() -> Space;
    keep get_aff(pos: usize) -> Aff;
    take set_aff(pos: usize, el: &Aff) -> MultiAff;
    take flat_range_product(multi2: &MultiAff) -> MultiAff;
    take pullback_multi_aff(ma2: &MultiAff) -> MultiAff;
    take set_tuple_id(kind: Dim, id: &Id) -> MultiAff;
}

bind! { PwMultiAff, pw_multi_aff:
    new from_multi_aff(ma: &MultiAff) -> PwMultiAff;
    new from_map(map: &Map) -> PwMultiAff;
    new from_set(set: &Set) -> PwMultiAff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_space() -> Space;
    keep get_pw_aff(pos: usize) -> PwAff;
    keep isa_multi_aff() -> Result<bool>;
    take as_multi_aff() -> MultiAff;
    keep n_piece() -> Result<usize>;
    take gist(set: &Set) -> PwMultiAff;
    take coalesce() -> PwMultiAff;
    take domain() -> Set;
}

bind! { MultiPwAff, multi_pw_aff:
    new from_pw_aff_list(space: &Space, list: &[PwAff]) -> MultiPwAff;
    new from_multi_aff(ma: &MultiAff) -> MultiPwAff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_pw_aff(pos: usize) -> PwAff;
}

bind! { UnionPwAff, union_pw_aff:
    new read_from_str(ctx: &Ctx, text: &str) -> UnionPwAff;
    new from_pw_aff(pa: &PwAff) -> UnionPwAff;
    new from_aff(aff: &Aff) -> UnionPwAff;
    new empty(space: &Space) -> UnionPwAff;
    new val_on_domain(domain: &UnionSet, v: i128) -> UnionPwAff;
    take union_add(upa2: &UnionPwAff) -> UnionPwAff;
    take add(upa2: &UnionPwAff) -> UnionPwAff;
    take sub(upa2: &UnionPwAff) -> UnionPwAff;
    take neg() -> UnionPwAff;
    take floor() -> UnionPwAff;
    take scale_val(v: i128) -> UnionPwAff;
    take scale_down_val(v: i128) -> UnionPwAff;
    take mod_val(f: i128) -> UnionPwAff;
    lend extract_pw_aff(space: &Space) -> PwAff;
    keep get_pw_aff_list() -> Result<Vec<PwAff>>;
    take intersect_domain_union_set(uset: &UnionSet) -> UnionPwAff;
}

bind! { UnionPwMultiAff, union_pw_multi_aff:
    new from_union_map(umap: &UnionMap) -> UnionPwMultiAff;
}

bind! { MultiUnionPwAff, multi_union_pw_aff:
    new read_from_str(ctx: &Ctx, text: &str) -> MultiUnionPwAff;
    new from_union_pw_aff(upa: &UnionPwAff) -> MultiUnionPwAff;
    new from_union_map(umap: &UnionMap) -> MultiUnionPwAff;
    new from_multi_aff(ma: &MultiAff) -> MultiUnionPwAff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_union_pw_aff(pos: usize) -> UnionPwAff;
    take set_union_pw_aff(pos: usize, el: &UnionPwAff) -> MultiUnionPwAff;
    take flat_range_product(multi2: &MultiUnionPwAff) -> MultiUnionPwAff;
    take union_add(mupa2: &MultiUnionPwAff) -> MultiUnionPwAff;
    take intersect_domain(uset: &UnionSet) -> MultiUnionPwAff;
}

bind! { MultiVal, multi_val:
    new zero(space: &Space) -> MultiVal;
    take set_val(pos: usize, el: i128) -> MultiVal;
}

bind! { Constraint, constraint:
    new alloc_equality(ls: &LocalSpace) -> Constraint;
    new alloc_inequality(ls: &LocalSpace) -> Constraint;
    keep is_equality() -> Result<bool>;
    keep get_aff() -> Aff;
    keep get_constant_val() -> Val;
    keep get_coefficient_val(kind: Dim, pos: usize) -> Val;
    take set_constant_si(v: i32) -> Constraint;
    take set_constant_val(v: i128) -> Constraint;
    take set_coefficient_si(kind: Dim, pos: usize, v: i32) -> Constraint;
    take set_coefficient_val(kind: Dim, pos: usize, v: i128) -> Constraint;
    keep involves_dims(kind: Dim, first: usize, n: usize) -> Result<bool>;
}

bind! { Point, point:
    keep is_void() -> Result<bool>;
    keep get_coordinate_val(kind: Dim, pos: usize) -> Val;
}
