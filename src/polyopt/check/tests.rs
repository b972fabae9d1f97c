//! Plans that the check must accept, and near misses that it must reject.

use super::*;
use crate::llvm::{AnalysisEntry, Preserved, testing};
use crate::polyopt::plan::Pack;
use crate::scop::Scops;

/// `a[i + 1][j] = a[i][j + 1]`, so each instance needs the one above it and to the right.
const DIAGONAL: &str = "
    define void @f(ptr %a) {
    entry:
      br label %row
    row:
      %i = phi i64 [ 0, %entry ], [ %below, %latch ]
      %below = add nuw nsw i64 %i, 1
      br label %cell
    cell:
      %j = phi i64 [ 0, %row ], [ %right, %cell ]
      %right = add nuw nsw i64 %j, 1
      %from = getelementptr inbounds [100 x i32], ptr %a, i64 %i, i64 %right
      %to = getelementptr inbounds [100 x i32], ptr %a, i64 %below, i64 %j
      %value = load i32, ptr %from
      store i32 %value, ptr %to
      %goes_right = icmp ult i64 %right, 90
      br i1 %goes_right, label %cell, label %latch
    latch:
      %goes_down = icmp ult i64 %below, 90
      br i1 %goes_down, label %row, label %exit
    exit:
      ret void
    }";
/// `sum = 0; for j: sum += a[i][j]; a[i][0] = sum`, so each row is one life of `sum`.
const ROW_SUMS: &str = "
    define void @f(ptr %a) {
    entry:
      br label %row
    row:
      %i = phi i64 [ 0, %entry ], [ %below, %latch ]
      br label %cell
    cell:
      %j = phi i64 [ 0, %row ], [ %right, %cell ]
      %sum = phi float [ 0.0, %row ], [ %more, %cell ]
      %from = getelementptr inbounds [100 x float], ptr %a, i64 %i, i64 %j
      %value = load float, ptr %from
      %more = fadd float %sum, %value
      %right = add nuw nsw i64 %j, 1
      %goes_right = icmp ult i64 %right, 90
      br i1 %goes_right, label %cell, label %latch
    latch:
      %to = getelementptr inbounds [100 x float], ptr %a, i64 %i, i64 0
      store float %more, ptr %to
      %below = add nuw nsw i64 %i, 1
      %goes_down = icmp ult i64 %below, 90
      br i1 %goes_down, label %row, label %exit
    exit:
      ret void
    }";

const LANES: Kind = Kind::Lanes { lanes: 4, vectors: 1 };
const BACKWARDS: Result<(), Flaw> = Err(Flaw::Order { source: 0, sink: 0, array: 0 });

/// These loops around one piece for each of `parts`.
fn nest(loops: &[(Kind, Affine)], parts: &[&[Affine]]) -> Plan {
    let at: Vec<_> = loops.iter().map(|each| each.1.clone()).collect();
    let run = |within: &&[Affine]| {
        Step::Run(Piece { statement: 0, within: within.to_vec(), at: at.clone() })
    };
    let body = loops.iter().rfold(parts.iter().map(run).collect(), |body, &(kind, _)| {
        vec![Step::Loop(Loop { kind, body, private: Vec::new(), packs: Vec::new() })]
    });
    Plan { body, worthwhile: Vec::new() }
}

fn serial(parts: &[&[Affine]]) -> Plan {
    nest(&[(Kind::Serial, counter(0)), (Kind::Serial, counter(1))], parts)
}

fn assert_verdicts(ir: &str, cases: Vec<(Plan, Result<(), Flaw>)>) {
    let analyses = || vec![AnalysisEntry::of::<Scops>()];
    testing::run_pipeline(ir, "probe", analyses, move |cx| {
        let scops = cx.analysis::<Scops>();
        for (plan, verdict) in &cases {
            assert_eq!(check(&Source::new(&scops.0[0]), plan), *verdict, "{plan:?}");
        }
        Preserved::ALL
    });
}

#[test]
fn a_sink_must_follow_its_source() {
    let (i, j) = (|| counter(0), || counter(1));
    let (plain, tiles) = (Kind::Serial, Kind::Tiles(8));
    let cases = [
        (vec![(plain, i()), (LANES, j())], Ok(())),
        (vec![(tiles, &i() + &j()), (plain, i()), (plain, j())], Ok(())),
        (vec![(plain, j()), (plain, i())], BACKWARDS),
        (vec![(plain, -&i()), (plain, j())], BACKWARDS),
        (vec![(tiles, j()), (plain, i()), (plain, j())], BACKWARDS),
        (vec![(Kind::Jam(2), i()), (plain, j())], BACKWARDS),
        (vec![(LANES, i()), (plain, &i() + &j())], BACKWARDS),
    ];
    assert_verdicts(DIAGONAL, cases.map(|(loops, verdict)| (nest(&loops, &[&[]]), verdict)).into());
}

#[test]
fn each_instance_runs_once() {
    let left = [at_most(&counter(1), &40.into())];
    let split = |first: i64| serial(&[&left, &[at_most(&first.into(), &counter(1))]]);
    let wrong = Err(Flaw::Coverage(0));
    assert_verdicts(DIAGONAL, vec![(split(41), Ok(())), (split(40), wrong), (split(42), wrong)]);
}

#[test]
fn lives_of_a_scalar_must_not_mix() {
    const SUM: ArrayId = 1;
    let around = |kind, private: &[ArrayId], body| {
        Step::Loop(Loop { kind, body, private: private.to_vec(), packs: Vec::new() })
    };
    let run = |statement, depth| {
        Step::Run(Piece { statement, within: Vec::new(), at: (0..depth).map(counter).collect() })
    };
    let row = || vec![run(0, 1), around(Kind::Serial, &[], vec![run(1, 2)]), run(2, 1)];
    let apart =
        |kind, private| row().into_iter().map(|step| around(kind, private, vec![step])).collect();
    let mixed = Err(Flaw::Lives(SUM));
    let cases = [
        (vec![around(Kind::Serial, &[], row())], Ok(())),
        (vec![around(Kind::Jam(4), &[SUM], row())], Ok(())),
        (vec![around(LANES, &[SUM], row())], Ok(())),
        (vec![around(Kind::Jam(4), &[], row())], mixed),
        (apart(Kind::Serial, &[]), mixed),
        (apart(LANES, &[SUM]), mixed),
    ];
    let plan = |(body, verdict)| (Plan { body, worthwhile: Vec::new() }, verdict);
    assert_verdicts(ROW_SUMS, cases.map(plan).into());
}

#[test]
fn a_packed_copy_must_stay_fresh() {
    let packed = |kind| {
        let loops = [kind, Kind::Serial].map(|kind| (kind, counter(0)));
        let mut plan = nest(&[&loops[..], &[(Kind::Serial, counter(1))]].concat(), &[&[]]);
        let Step::Loop(outer) = &mut plan.body[0] else { unreachable!() };
        outer.packs.push(Pack { statement: 0, read: 0 });
        plan
    };
    let stale = Err(Flaw::StalePack(0));
    assert_verdicts(
        DIAGONAL,
        vec![(packed(Kind::Tiles(1)), Ok(())), (packed(Kind::Tiles(2)), stale)],
    );
}
