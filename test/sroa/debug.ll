; Debug records follow the pieces, with both their fragments and their offsets made anew.
; RUN: %opt -passes=rust-sroa -S %s | FileCheck %s

target datalayout = "e-i64:64-n8:16:32:64"

; The variable's upper 64 bits start 4 bytes into the object.
; CHECK-LABEL: @fragment_at_offset(
; CHECK:       #dbg_value(i32 %a, ![[VARIABLE:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 64, 32)
; CHECK-NEXT:  #dbg_value(i32 %b, ![[VARIABLE]], !DIExpression(DW_OP_LLVM_fragment, 96, 32)
; CHECK-NEXT:  ret
define i32 @fragment_at_offset(i32 %a, i32 %b) !dbg !10 {
  %s = alloca [3 x i32]
    #dbg_declare(ptr %s, !11, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_LLVM_fragment, 64, 64), !12)
  %s4 = getelementptr i8, ptr %s, i64 4
  %s8 = getelementptr i8, ptr %s, i64 8
  store i32 0, ptr %s
  store i32 %a, ptr %s4
  store i32 %b, ptr %s8
  %r = load i32, ptr %s8
  ret i32 %r
}

; CHECK-LABEL: @value_that_points_at_it(
; CHECK-NOT:   ptr poison
; CHECK:       #dbg_value(i64 %a, {{.*}}, !DIExpression(DW_OP_LLVM_fragment, 0, 64)
; CHECK-NEXT:  #dbg_value(i64 %b, {{.*}}, !DIExpression(DW_OP_LLVM_fragment, 64, 64)
define i64 @value_that_points_at_it(i64 %a, i64 %b) !dbg !20 {
  %s = alloca [2 x i64]
    #dbg_value(ptr %s, !21, !DIExpression(DW_OP_deref), !22)
  %s8 = getelementptr i8, ptr %s, i64 8
  store i64 %a, ptr %s
  store i64 %b, ptr %s8
  %r = load i64, ptr %s
  ret i64 %r
}

; CHECK-LABEL: @tracked_assignments(
; CHECK-NEXT:  [[KEPT:%.*]] = alloca i64, align 8, !DIAssignID
; CHECK-NEXT:  #dbg_assign({{.*}}, !DIExpression(DW_OP_LLVM_fragment, 64, 64), {{.*}}, ptr [[KEPT]], !DIExpression()
; CHECK-NEXT:  #dbg_value(i64 %a, {{.*}}, !DIExpression(DW_OP_LLVM_fragment, 0, 64)
; CHECK-NEXT:  store volatile
define i64 @tracked_assignments(i64 %a, i64 %b) !dbg !30 {
  %s = alloca [2 x i64], !DIAssignID !33
    #dbg_assign(i1 poison, !31, !DIExpression(), !33, ptr %s, !DIExpression(), !32)
  %s8 = getelementptr i8, ptr %s, i64 8
  store i64 %a, ptr %s, !DIAssignID !34
    #dbg_assign(i64 %a, !31, !DIExpression(DW_OP_LLVM_fragment, 0, 64), !34, ptr %s, !DIExpression(), !32)
  store volatile i64 %b, ptr %s8
  %r = load i64, ptr %s
  ret i64 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !5}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "wide", size: 128, encoding: DW_ATE_unsigned)
!4 = !DISubroutineType(types: !{})
!5 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = distinct !DISubprogram(name: "fragment_at_offset", type: !4, unit: !0, spFlags: DISPFlagDefinition)
!11 = !DILocalVariable(name: "v", scope: !10, type: !3)
!12 = !DILocation(line: 1, scope: !10)
!20 = distinct !DISubprogram(name: "value_that_points_at_it", type: !4, unit: !0, spFlags: DISPFlagDefinition)
!21 = !DILocalVariable(name: "v", scope: !20, type: !3)
!22 = !DILocation(line: 1, scope: !20)
!30 = distinct !DISubprogram(name: "tracked_assignments", type: !4, unit: !0, spFlags: DISPFlagDefinition)
!31 = !DILocalVariable(name: "v", scope: !30, type: !3)
!32 = !DILocation(line: 1, scope: !30)
!33 = distinct !DIAssignID()
!34 = distinct !DIAssignID()
