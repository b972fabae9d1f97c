; Unreachable blocks that use themselves, scalable vectors, vectors of pointers, and empty types.
; RUN: %every_pass %s | FileCheck %s

target triple = "aarch64"

; CHECK-LABEL: @unreachable_cycles(
; CHECK: ret i32
define i32 @unreachable_cycles(i32 %n, ptr %p) {
entry:
  %slot = alloca [4 x i32]
  store i32 %n, ptr %slot
  br label %join
dead:
  %i = add i32 %i, 1
  %m = mul i32 %m, %n
  %q = getelementptr i32, ptr %q, i32 %m
  %s = select i1 true, ptr %s, ptr %slot
  %r = urem i32 %i, %n
  store i32 %r, ptr %q
  store i32 %m, ptr %s
  %more = icmp ult i32 %i, %n
  br i1 %more, label %dead, label %join
join:
  %from = phi ptr [ %slot, %entry ], [ %q, %dead ]
  %scale = phi i32 [ %n, %entry ], [ %m, %dead ]
  %v = load i32, ptr %from
  %a = mul i32 %v, %scale
  %v1 = add i32 %v, 1
  %b = mul i32 %v1, %scale
  %sum = xor i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @scalable(
; CHECK: store <vscale x 4 x i32>
define void @scalable(i64 %n, ptr %p, <vscale x 4 x i32> %v) "target-features"="+sve" {
entry:
  %slot = alloca <vscale x 4 x i32>
  %lanes = call i64 @llvm.vscale.i64()
  store <vscale x 4 x i32> %v, ptr %slot
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  br label %columns
columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %k = urem i64 %j, %lanes
  %lane = getelementptr i32, ptr %slot, i64 %k
  store i32 1, ptr %lane
  %row = mul i64 %j, %n
  %at = add i64 %row, %i
  %cell = getelementptr <vscale x 4 x i32>, ptr %p, i64 %at
  %next = getelementptr <vscale x 4 x i32>, ptr %cell, i64 1
  %w = load <vscale x 4 x i32>, ptr %slot
  store <vscale x 4 x i32> %w, ptr %next
  %j.next = add nuw i64 %j, %lanes
  %more = icmp ult i64 %j.next, %n
  br i1 %more, label %columns, label %row.end
row.end:
  %i.next = add nuw i64 %i, 1
  %again = icmp ult i64 %i.next, %n
  br i1 %again, label %rows, label %exit
exit:
  ret void
}

; CHECK-LABEL: @pointer_vectors(
; CHECK: alloca
define <2 x i32> @pointer_vectors(<2 x i64> %i, <2 x i64> %s) {
  %slot = alloca [8 x i32]
  %none = alloca {}
  %zero = alloca [0 x i32], i32 0
  %nothing = load {}, ptr %none
  store {} %nothing, ptr %zero
  store [8 x i32] zeroinitializer, ptr %slot
  %a = mul <2 x i64> %i, %s
  %p = getelementptr i32, ptr %slot, <2 x i64> %a
  %v = call <2 x i32> @llvm.masked.gather(<2 x ptr> align 4 %p, <2 x i1> splat (i1 true), <2 x i32> poison)
  ret <2 x i32> %v
}
