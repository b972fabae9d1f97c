//! Dependence analysis, the scheduler and schedule trees.

use super::*;

bind! { UnionAccessInfo, union_access_info:
    new from_sink(sink: &UnionMap) -> UnionAccessInfo;
    take set_must_source(must_source: &UnionMap) -> UnionAccessInfo;
    take set_may_source(may_source: &UnionMap) -> UnionAccessInfo;
    take set_kill(kill: &UnionMap) -> UnionAccessInfo;
    take set_schedule(schedule: &Schedule) -> UnionAccessInfo;
    take set_schedule_map(schedule_map: &UnionMap) -> UnionAccessInfo;
    take compute_flow() -> UnionFlow;
}

bind! { UnionFlow, union_flow:
    keep get_must_dependence() -> UnionMap;
    keep get_may_dependence() -> UnionMap;
    keep get_must_no_source() -> UnionMap;
    keep get_may_no_source() -> UnionMap;
}

bind! { ScheduleConstraints, schedule_constraints:
    new on_domain(domain: &UnionSet) -> ScheduleConstraints;
    take set_context(context: &Set) -> ScheduleConstraints;
    take set_validity(validity: &UnionMap) -> ScheduleConstraints;
    take set_proximity(proximity: &UnionMap) -> ScheduleConstraints;
    take set_coincidence(coincidence: &UnionMap) -> ScheduleConstraints;
    take compute_schedule() -> Schedule;
}

bind! { Schedule, schedule:
    new read_from_str(ctx: &Ctx, text: &str) -> Schedule;
    new from_domain(domain: &UnionSet) -> Schedule;
    new empty(space: &Space) -> Schedule;
    keep get_root() -> ScheduleNode;
    keep get_map() -> UnionMap;
    keep get_domain() -> UnionSet;
    take sequence(schedule2: &Schedule) -> Schedule;
    take set(schedule2: &Schedule) -> Schedule;
    take insert_partial_schedule(partial: &MultiUnionPwAff) -> Schedule;
    take insert_context(context: &Set) -> Schedule;
    take intersect_domain(domain: &UnionSet) -> Schedule;
    take gist_domain_params(context: &Set) -> Schedule;
    take align_params(space: &Space) -> Schedule;
    take pullback_union_pw_multi_aff(upma: &UnionPwMultiAff) -> Schedule;
}

bind! { ScheduleNode, schedule_node:
    keep get_type() -> Result<NodeKind>;
    keep get_schedule() -> Schedule;
    take root() -> ScheduleNode;
    take parent() -> ScheduleNode;
    take child(pos: usize) -> ScheduleNode;
    keep has_parent() -> Result<bool>;
    keep n_children() -> Result<usize>;
    keep get_child_position() -> Result<usize>;
    keep get_schedule_depth() -> Result<usize>;
    keep get_tree_depth() -> Result<usize>;
    keep get_domain() -> UnionSet;
    keep get_universe_domain() -> UnionSet;
    keep get_prefix_schedule_union_map() -> UnionMap;
    keep get_prefix_schedule_multi_union_pw_aff() -> MultiUnionPwAff;
    keep get_subtree_schedule_union_map() -> UnionMap;
    keep band_n_member() -> Result<usize>;
    keep band_get_space() -> Space;
    keep band_get_partial_schedule() -> MultiUnionPwAff;
    keep band_get_partial_schedule_union_map() -> UnionMap;
    keep band_get_permutable() -> Result<bool>;
    take band_set_permutable(permutable: i32) -> ScheduleNode;
    keep band_member_get_coincident(pos: usize) -> Result<bool>;
    take band_member_set_coincident(pos: usize, coincident: i32) -> ScheduleNode;
    take band_member_set_ast_loop_type(pos: usize, kind: LoopType) -> ScheduleNode;
    take band_set_ast_build_options(options: &UnionSet) -> ScheduleNode;
    take band_tile(sizes: &MultiVal) -> ScheduleNode;
    take band_split(pos: usize) -> ScheduleNode;
    take band_sink() -> ScheduleNode;
    keep filter_get_filter() -> UnionSet;
    keep mark_get_id() -> Id;
    take insert_partial_schedule(schedule: &MultiUnionPwAff) -> ScheduleNode;
    take insert_mark(mark: &Id) -> ScheduleNode;
    take insert_filter(filter: &UnionSet) -> ScheduleNode;
    take insert_sequence(filters: &[UnionSet]) -> ScheduleNode;
    take insert_set(filters: &[UnionSet]) -> ScheduleNode;
    take cut() -> ScheduleNode;
    take delete() -> ScheduleNode;
}
