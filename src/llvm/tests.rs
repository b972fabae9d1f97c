use std::cell::Cell;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::rc::Rc;

use num_bigint::BigInt;

use super::testing::{run, run_pipeline};
use super::*;

const SUM: &str = "define i32 @sum(i32 %x) {
  %a = add nsw i32 %x, 1
  %b = mul i32 %a, %a
  ret i32 %b
}";

fn named(cx: &Context, name: &str) -> Inst {
    cx.function().instructions().find(|inst| inst.name() == name).unwrap()
}

#[test]
fn metadata_tokens_and_target_types_can_be_read() {
    let ir = r#"
        define void @f(target("spirv.Image") %image, <vscale x 2 x ptr> %pointers) convergent {
          call void @llvm.experimental.noalias.scope.decl(metadata !0)
          %token = call token @llvm.experimental.convergence.entry()
          call void asm "", ""() convergent [ "convergencectrl"(token %token) ]
          %gep = getelementptr i8, <vscale x 2 x ptr> %pointers, i1 true
          br label %next
        next:
          %same = phi target("spirv.Image") [ %image, %0 ]
          ret void
        }
        !0 = !{!1}
        !1 = distinct !{!1, !2}
        !2 = distinct !{!2}"#;
    let seen = Rc::new(Cell::new(0));
    let count = seen.clone();
    run(ir, move |cx| {
        for value in cx.function().instructions().flat_map(|inst| inst.operands().chain([*inst])) {
            let ty = value.ty();
            let text = format!("{value} {:?} {:?} {ty}", value.op(), ty.kind());
            assert!(!text.is_empty() && value.as_f64().is_none());
            assert_eq!(cx.layout().alloc_size(ty).is_some(), cx.layout().bits(ty).is_some());
            count.set(count.get() + usize::from(ty.kind() == TypeKind::Other));
        }
    });
    assert_eq!(seen.get(), 6);
}

#[test]
fn constants_are_exact_at_any_width() {
    run(SUM, |cx| {
        let types = cx.types();
        let huge: BigInt = -(BigInt::from(3) << 190u32) + 5;
        assert_eq!(types.int(200).big_int(&huge).as_signed(), Some(huge.clone()));
        assert_eq!(types.int(200).big_int(&huge).as_i128(), None);
        assert_eq!(types.int(200).int(-7).as_i64(), Some(-7));
        assert_eq!(types.int(128).int(i128::MIN).as_i128(), Some(i128::MIN));
        assert_eq!(types.int(65).int(-1).as_u64(), None);
        assert_eq!(types.int(8).int(300).as_u64(), Some(44));
        assert_eq!(types.bool().int(1).as_i64(), Some(-1));
        assert_eq!(types.int(32).vector_of(2).int(1).as_i64(), None);
    });
}

#[test]
fn uses_are_read_as_llvm_lays_them_out() {
    run(SUM, |cx| {
        let (a, b) = (named(cx, "a"), named(cx, "b"));
        let mut uses: Vec<_> =
            a.uses().map(|each| (each.index(), each.user(), each.value())).collect();
        uses.sort_by_key(|each| each.0);
        assert_eq!(uses, [(0, b, *a), (1, b, *a)]);
        assert_eq!(a.flags(), Flags::NSW);
    });
}

#[test]
fn an_erased_instruction_says_so_and_cannot_be_read() {
    let text = run(SUM, |cx| {
        let (a, b) = (named(cx, "a"), named(cx, "b"));
        cx.replace(b, a.ty().int(7));
        assert!(cx.erase_if_dead([*a]) && a.is_erased() && b.is_erased());
        assert!(catch_unwind(AssertUnwindSafe(|| a.op())).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| Builder::before(b))).is_err());
    });
    assert!(text.contains("ret i32 7") && !text.contains("add"), "{text}");
}

#[test]
fn an_analysis_is_cached_until_a_pass_changes_something() {
    struct Size(usize);
    impl Analysis for Size {
        const NAME: &CStr = c"size";
        const CLASS: &str = "Size";
        fn run(cx: &Context) -> Self {
            Size(cx.function().instructions().count())
        }
    }
    for (claim, expected) in [(Preserved::ALL, 3), (Preserved::CONTROL_FLOW, 4)] {
        let size = Rc::new(Cell::new(0));
        let last = size.clone();
        run_pipeline(
            SUM,
            "probe,probe",
            || vec![AnalysisEntry::of::<Size>()],
            move |cx| {
                last.set(cx.analysis::<Size>().0);
                Builder::before(named(cx, "b")).freeze(*named(cx, "a"));
                claim
            },
        );
        assert_eq!(size.get(), expected);
    }
}

#[test]
#[ignore = "ends the process; the next test runs it"]
fn leaves_a_use_of_an_erased_instruction() {
    run(SUM, |cx| cx.erase(named(cx, "a")));
}

#[test]
fn a_panic_ends_the_compilation_and_names_the_pass_and_function() {
    let child = ["--ignored", "--nocapture", "leaves_a_use_of_an_erased_instruction"];
    let output = Command::new(std::env::current_exe().unwrap()).args(child).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{errors}");
    for expected in ["an erased add is still used", "probe met", "function 'sum'", "report it"] {
        assert!(errors.contains(expected), "{errors}");
    }
}

#[test]
fn stale_analyses_are_noticed() {
    let ir = "define void @f(i1 %c) {
        entry:
          br label %head
        head:
          %marker = freeze i1 %c
          br i1 %marker, label %body, label %end
        body:
          br i1 %c, label %head, label %end
        end:
          ret void
        }";
    run(ir, |cx| {
        let failed = || {
            let checks = verify::CHECKS[..2].iter().filter(|check| !(check.holds)(cx));
            checks.map(|check| check.option).collect::<Vec<_>>()
        };
        let (head, tree, _) = (named(cx, "marker").block(), cx.dominators(), cx.loops());
        let [body, end] = [0, 1].map(|index| head.successors().nth(index).unwrap());
        assert!(failed().is_empty());
        head.set_successor(1, body);
        body.set_successor(0, end);
        assert_eq!(failed(), ["verify-dom-info", "verify-loop-info"]);
        tree.recalculate(cx.function());
        assert_eq!(failed(), ["verify-loop-info"]);
    });
}

#[test]
fn no_address_in_a_global_becomes_an_argument_or_a_result() {
    for (base, result, is_outlined) in
        [("%p", "null", true), ("@g", "null", false), ("%p", "%next", false)]
    {
        let ir = format!(
            "@g = internal global [9 x i8] zeroinitializer
            define ptr @f(ptr %p, i64 %i) {{
              %cell = getelementptr i8, ptr {base}, i64 %i
              br label %part
            part:
              %next = getelementptr i8, ptr %cell, i64 1
              store i8 0, ptr %next
              br label %end
            end:
              ret ptr {result}
            }}"
        );
        let text = run(&ir, |cx| {
            if cx.function().name() == "f" {
                Function::outline(&[named(cx, "next").block()], &[], "part");
            }
        });
        assert_eq!(text.contains("@f.part"), is_outlined);
    }
}
